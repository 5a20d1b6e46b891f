"""How long the states are, and how far their largest coordinates stand out."""

import numpy as np

from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial, per_row
from claimtest.measures.texts import TextParams, summaries
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array, mean

STATISTICS = {
    "norm": Stat("The mean length of a state, leaving out the first token's."),
    "first_norm_ratio": Stat("The length of the first token's state over that.", none=1),
    "first_peak": Stat("The largest magnitude among the first token's coordinates."),
    "first_outlier": Stat("That, over the median magnitude in the text's states.", none=1),
    "later_outlier": Stat("The largest magnitude at any later token, over that median.", none=1),
}


class SizeParams(TextParams):
    layers: Layers = "25%..75%"
    """The layers averaged over."""


def sizes(states: Array) -> Array:
    """One text's `STATISTICS` at each layer. states: (tokens, layers, width)."""
    magnitudes, norms = np.abs(states), np.linalg.norm(states, axis=-1)
    peaks, typical = magnitudes.max(axis=-1), np.median(magnitudes, axis=(0, 2))
    found = {
        "norm": norms[1:].mean(axis=0),
        "first_norm_ratio": norms[0] / norms[1:].mean(axis=0),
        "first_peak": peaks[0],
        "first_outlier": peaks[0] / typical,
        "later_outlier": peaks[1:].max(axis=0) / typical,
    }
    return np.array([found[name] for name in STATISTICS])


@Measure(
    "state-size",
    SizeParams,
    STATISTICS,
    audits=["untrained"],
)
def state_size(trial: Trial, params: SizeParams) -> Result:
    """Norms and outlier coordinates, at the first token and at the others."""
    model, (texts, table) = trial.model, params.texts(trial, 2)
    layers, each = model.layers(params.layers), summaries(sizes, model, texts)
    found = dict(zip(STATISTICS, each.swapaxes(0, 1), strict=True))
    curves = {name: values.mean(axis=0) for name, values in found.items()}
    own = {name: values[:, layers].mean(axis=1) for name, values in found.items()}
    return Result(
        {name: mean(values, table["group"]) for name, values in own.items()},
        figures=[
            by_layer("The size of the states", "value", model.layers("all"), curves, log=True)
        ],
        rows=per_row(table, **own),
    )
