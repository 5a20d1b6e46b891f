"""How sharply a text's states turn from token to token, and whether depth straightens them."""

import numpy as np

from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial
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
    model, (states, groups) = trial.model, params.states(trial, 3)
    angles = np.array(list(map(curvature, states)))
    window, curves = (
        angles[:, model.layers(params.layers)].mean(axis=1),
        {"mean": angles.mean(axis=0)},
    )
    return Result(
        {"curvature": mean(window, groups), "straightening": mean(angles[:, 0] - window, groups)},
        figures=[by_layer("Curvature over tokens", "degrees", model.layers("all"), curves)],
    )
