"""The figure of the rows' scores, which several measures draw."""

from collections.abc import Mapping

import numpy as np

from claimtest.spec.figures import Lines, Series
from claimtest.stats.estimates import Array


def sorted_scores(scores: Mapping[str, Array]) -> Lines:
    """The quantiles of the rows' logit differences, in each condition."""
    series = []
    for label, values in scores.items():
        shares = np.linspace(0, 1, min(len(values), 41))
        series.append(Series(label=label, x=shares, y=np.quantile(values, shares)))
    return Lines(
        title="Logit difference over the rows",
        x_label="share of rows below",
        y_label="logit difference",
        series=series,
    )
