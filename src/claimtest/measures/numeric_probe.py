"""Whether a number can be read linearly from the last token's states."""

from math import isfinite, nan

import numpy as np

from claimtest.errors import DataError
from claimtest.language.labels import labels_in
from claimtest.measures import probe
from claimtest.measures.base import Measure, Result, Trial, per_row
from claimtest.measures.probing import REGRESSION
from claimtest.spec.fields import Text


class NumericProbeParams(probe.LayerProbeParams):
    label: Text = "value"
    """The column of numbers that the probe predicts."""


def _number(text: str, origin: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = nan
    if not isfinite(number):
        raise DataError(f'{origin}: "{text}" is not a number like 1234.5; `probe` takes classes')
    return number


@Measure("numeric-probe", NumericProbeParams, REGRESSION, effect="r", audits=probe.AUDITS)
def numeric_probe(trial: Trial, params: NumericProbeParams) -> Result:
    """Fit a ridge probe on each layer, and score the best on groups that it never saw."""
    target = np.array(list(map(_number, labels_in(trial.data, params.label), trial.data.origins)))
    found = probe.SplitProbe(trial, params).regress(probe.layer_states(trial, params), target)
    held = found.held_out
    label, predicted = held.truth[:, 0], held.predicted[:, 0]
    columns = {"absolute_error": abs(predicted - label), "label": label, "predicted": predicted}
    return probe.reported(found, params, "r", per_row(trial.data.take(held.rows), **columns))
