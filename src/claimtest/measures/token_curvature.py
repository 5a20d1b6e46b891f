"""How sharply a text's states turn from token to token, and whether depth straightens them."""

import numpy as np

from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial, per_row
from claimtest.measures.texts import GeometryParams
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array, mean
from claimtest.stats.vectors import cosine


class CurvatureParams(GeometryParams):
    layers: Layers = "40%..60%"
    """The layers averaged over."""


def curvature(states: Array) -> Array:
    """The mean angle between consecutive steps, in degrees. states: (tokens, layers, width)."""
    steps = np.diff(states, axis=0)
    return np.degrees(np.arccos(cosine(steps[:-1], steps[1:]).clip(-1, 1))).mean(axis=0)


@Measure(
    "token-curvature",
    CurvatureParams,
    {
        "curvature": Stat("Mean angle between steps, in degrees. Unrelated states give 120."),
        "straightening": Stat("The curvature at layer 0, less that.", none=0),
    },
    effect="straightening",
    audits=["untrained", "shuffled-tokens", "without-first-token"],
)
def token_curvature(trial: Trial, params: CurvatureParams) -> Result:
    """The curvature of each text's path over its tokens, against that of the first layer."""
    model, (angles, table) = trial.model, params.of_each(curvature, trial, 3)
    window = angles[:, model.layers(params.layers)].mean(axis=1)
    own = {"curvature": window, "straightening": angles[:, 0] - window}
    curves = {"mean": angles.mean(axis=0)}
    return Result(
        {name: mean(values, table["group"]) for name, values in own.items()},
        figures=[by_layer("Curvature over tokens", "degrees", model.layers("all"), curves)],
        rows=per_row(table, **own),
    )
