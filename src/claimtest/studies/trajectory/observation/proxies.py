"""The paper's proxies: summaries of the states, or of their readbacks, over a window of layers."""

from typing import Literal

import numpy as np

from claimtest.errors import Undecidable
from claimtest.measures.base import Trial
from claimtest.spec.fields import Strict
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array, Estimate
from claimtest.stats.vectors import cosine
from claimtest.studies.trajectory.observation.dominance_probe import DominanceProbeParams
from claimtest.studies.trajectory.observation.readback import SCALES as READBACK_SCALES
from claimtest.studies.trajectory.observation.readback import (
    HeadKind,
    ReadbackParams,
    advantage,
    readback,
)

SCALES = {scale: {**settings, "folds": 2} for scale, settings in READBACK_SCALES.items()}


class Proxy(Strict):
    of: Literal["states", "centres"] = "states"
    """The last token's hidden states, or the centres of their readbacks."""
    summary: Literal["mean", "flow", "last"] = "mean"
    """The mean vector, the sizes of the steps between layers, or the last layer's vector."""
    layers: Layers = "precursor"
    """The window that is summarised."""
    head: HeadKind | None = None
    """For centres: the output matrix, if not the measure's own."""


class Rival(Proxy):
    of: Literal["states", "centres"] = "centres"
    summary: Literal["mean", "flow", "last"] = "flow"
    layers: Layers = ["pre", "late-decision"]


class ProxyParams(DominanceProbeParams, ReadbackParams):
    decision: Layers = "late-decision"
    """The window whose margins give the dominance score."""
    proxy: Proxy = Proxy()
    """The features: `of` states or centres, their `summary` (mean, flow or last) over `layers`."""
    earlier_only: bool = False
    """Keep features to layers before the decision window. One with none there takes `pre`'s."""


class ContestParams(ProxyParams):
    rival: Rival = Rival()
    """The features that `proxy` is compared with. It can also name its own `head`."""

    def advantage(self, own: Estimate, rival: Estimate) -> Estimate:
        """The difference. It is exact where the two are one feature by construction."""
        sides = self.proxy, self.rival
        heads = {side.head or self.head for side in sides}
        first, second = (side.model_dump(exclude={"head"}) for side in sides)
        return advantage(own, rival, heads, alike=first == second and self.features == "model")


def window(trial: Trial, params: ProxyParams, layers: Layers) -> list[int]:
    model = trial.model
    if not params.earlier_only:
        return model.layers(layers)
    start = model.layers(params.decision)[0]
    for choice in (layers, "pre"):
        if earlier := [layer for layer in model.layers(choice) if layer < start]:
            return earlier
    raise Undecidable("No layer of the proxy comes before the decision window.")


def flow(points: Array, *, lengths: bool) -> Array:
    """Each step's cosine distance, and its length if asked, with four summaries of them all."""
    if points.shape[1] < 2:
        raise Undecidable("A flow needs a window of two or more layers.")
    steps = 1 - cosine(points[:, :-1], points[:, 1:])
    if lengths:
        steps = np.hstack([steps, np.linalg.norm(np.diff(points, axis=1), axis=-1)])
    return np.column_stack(
        [steps, *(each(steps, axis=1) for each in (np.mean, np.sum, np.max, np.std))]
    )


def features(trial: Trial, params: ProxyParams, proxy: Proxy) -> Array:
    """One row for each prompt."""
    model, layers = trial.model, window(trial, params, proxy.layers)
    if proxy.of == "states":
        points = model.states(model.encode(trial.data), normed_last=True)[:, layers]
    else:
        head = {"head": proxy.head or params.head}
        points = readback(trial, params.model_copy(update=head)).centre[:, layers]
    if proxy.summary == "flow":
        return flow(points, lengths=proxy.of == "states")
    return points[:, -1] if proxy.summary == "last" else points.mean(axis=1, dtype=np.float64)
