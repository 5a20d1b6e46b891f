"""The coordinates of the paper's one-step equation, with one row for each prompt and transition."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from claimtest.errors import Undecidable
from claimtest.language.splits import FoldParams
from claimtest.measures.base import Trial
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array
from claimtest.stats.vectors import cosine
from claimtest.studies.trajectory.observation import margins
from claimtest.studies.trajectory.observation.readback import (
    Readback,
    ReadbackParams,
    TopK,
    overlap,
    readback,
    vocabulary_ranks,
)


class TransitionParams(margins.AxisParams, ReadbackParams, FoldParams):
    layers: Layers = "25%..-2"
    """The layers between which the steps are taken. As in the paper, none spans the final norm."""
    top_k: TopK = 500
    """K: how many rows of the output matrix are read back from each state."""
    centre: Literal["unit-rows", "raw-rows"] = "raw-rows"
    """Whether rows are scaled to length 1 before they are averaged."""
    dynamics: Literal["model", "noise"] = "model"
    """`noise` makes each next state the present one plus noise of the real steps' size."""
    earlier_only: bool = False
    """Describe the step before the one being predicted, so that no feature sees the next layer."""


@dataclass(frozen=True)
class Transitions:
    """Each array is (prompts, transitions, columns)."""

    state: Array
    """Y: the margin, the readback's spread, the answers' gap in rank, and the margin's size."""
    following: Array
    """Y at the next layer."""
    previous: Array
    """Y at the layer before, or at the first layer its own."""
    likeness: Array
    """The Jaccard index and the centres' cosine across the step."""
    shape: Array
    """The paper's H-shape: six columns on how the path turns."""
    operator: Array
    """The 18 columns whose principal components are the paper's O_cont."""
    layers: list[int]
    """The layer that each transition leaves."""


def transitions(trial: Trial, params: TransitionParams) -> Transitions:
    layers = trial.model.layers(params.layers)
    if len(layers) < 3:
        raise Undecidable("A step and the one before it take three or more layers.")
    read, pairs = readback(trial, params)[:, layers], margins.answer_tokens(trial, params)
    lead, competitor = np.moveaxis(vocabulary_ranks(trial, params, pairs.T)[:, layers], -1, 0)
    margin = margins.layer_margins(trial, params).margin[:, layers]
    path = np.stack([margin, read.spread, competitor - lead], axis=-1)
    now, then = path[:, :-1], path[:, 1:]
    if params.dynamics == "noise":
        size = (then - now).std(axis=(0, 1))
        then = now + size * trial.variation("steps").standard_normal(now.shape)
    return describe(now, then, read, layers[:-1], earlier_only=params.earlier_only)


def describe(
    now: Array, then: Array, read: Readback, layers: list[int], *, earlier_only: bool
) -> Transitions:
    """`now` and `then` hold the margin, spread and rank gap on either side of each step."""
    before, after = read[:, :-1], read[:, 1:]
    near = cosine(before.centre, after.centre)
    likeness = np.stack([overlap(before, after)[0], near], axis=-1)
    shape = path_shape(now, then, read.centre)
    operator = np.concatenate([now, then, then - now, likeness, 1 - near[..., None], shape], -1)
    states = [np.dstack([y, np.abs(y[..., 0])]) for y in (now, then, _lagged(now))]
    if not earlier_only:
        return Transitions(states[0], states[1], states[2], likeness, shape, operator, layers)
    state, following, previous = (each[:, 1:] for each in states)
    likeness, shape, operator = (each[:, :-1] for each in (likeness, shape, operator))
    return Transitions(state, following, previous, likeness, shape, operator, layers[1:])


def path_shape(now: Array, then: Array, centres: Array) -> Array:
    """The last step in margin and rank gap, whether this one reverses it, and two changes in the
    centre's cosine: with the centre before, and with the first."""
    last, step = (now - _lagged(now))[..., ::2], (then - now)[..., ::2]
    here, there = centres[:, :-1], centres[:, 1:]
    back, home = (cosine(there, to) - cosine(here, to) for to in (_lagged(here), here[:, :1]))
    back[:, 0] = 0
    return np.dstack([last, last * step < 0, back, home])


def _lagged(values: Array) -> Array:
    return np.concatenate([values[:, :1], values[:, :-1]], axis=1)
