"""The paper's controller. It is built from training prompts alone, and fits each part on demand."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from claimtest.engine.model import Model
from claimtest.stats.estimates import Array
from claimtest.stats.folds import codes_of
from claimtest.stats.linear import Linear, Reduction, ridge
from claimtest.stats.vectors import unit
from claimtest.studies.trajectory.engine.actuator import Operator
from claimtest.studies.trajectory.intervention import policy
from claimtest.studies.trajectory.intervention.params import ControllerParams, Grid, Windows
from claimtest.studies.trajectory.intervention.prompts import Prompts, Response
from claimtest.studies.trajectory.intervention.steered_passes import Actuator, Target, steer
from claimtest.studies.trajectory.observation.margins import DominanceAxis
from claimtest.studies.trajectory.stats.forests import Forest

COMPONENTS = 128
PENALTY = 10.0
CROSSING_REWARD = 5.0
EFFORT_COST = 0.03

# (the operator's weight, the precursor's dose), in order of effort, so ties take the gentler one.
GRIDS: dict[Grid, Array] = {
    "small": np.array([[0, 0], [1, 1], [2, 2], [3, 0], [0, 3], [3, 2], [2, 3], [3, 3]]) / 10,
    "large": np.array(
        [[0, 0], [3, 3], [6, 3], [6, 6], [9, 3], [9, 6], [10, 6], [9, 9], [10, 9], [10, 12]]
    )
    / 10,
}


def everywhere(actions: Array, prompts: Prompts, windows: Windows) -> Array:
    """The doses of giving each of `actions`, (variants, 2), to all prompts at all layers."""
    shape = len(actions), len(prompts), len(windows.edited), 2
    return np.broadcast_to(actions[:, None, None], shape)


def fit_operator(before: Array, after: Array, rows: Array) -> Operator:
    """A ridge map between the principal components of all states, fitted on the chosen `rows`."""
    both = np.concatenate([before, after])
    reduction = Reduction.fit(both, standardise=False, components=COMPONENTS)
    step = ridge(reduction(before[rows]), reduction(after[rows]), PENALTY)
    centre, axes = reduction.centre, np.asarray(reduction.axes)
    return Operator(centre, axes, step.weights @ axes.T, centre + step.intercept @ axes.T)


def _operator(_model: Model, before: Array, after: Array, rows: Array) -> dict[str, Array]:
    return vars(fit_operator(before, after, rows))


def _probe(_model: Model, states: Array, targets: Array) -> dict[str, Array]:
    return vars(ridge(states, targets, PENALTY))


@dataclass(frozen=True)
class Controller:
    model: Model
    params: ControllerParams
    windows: Windows
    train: Prompts
    seed: int = 0

    @cached_property
    def axis(self) -> DominanceAxis:
        """The coordinate, signed to rise towards the class that the controller imitates."""
        found = DominanceAxis.fit(self.train.shift, self.train.table["class"])
        return found if self.params.goal == "lead" else DominanceAxis(found.centre, -found.axis)

    def movement(self, prompts: Prompts, outcome: Response) -> Array:
        """The paper's s: how far steering moved the coordinate."""
        return (outcome.margins - prompts.plain.margins) @ self.axis.axis

    def finished(self, prompts: Prompts) -> Array:
        """What a whole pass tells, (prompts, 2): the coordinate, and the paper's B, min |dR|."""
        shift = prompts.shift
        return np.column_stack([self.axis(shift), np.abs(shift).min(axis=1)])

    @cached_property
    def probes(self) -> dict[int, Linear]:
        """At each edited layer, a ridge estimate of `finished` from the state."""
        targets, states = self.finished(self.train), self.train.states
        return {
            layer: Linear(**self.model.remember(_probe, states[:, layer], targets))
            for layer in self.windows.edited
        }

    @property
    def imitated(self) -> Array:
        """The training prompts whose steps the operator learns."""
        return self.train.table["class"] == ("stable" if self.params.goal == "lead" else "closure")

    def operators(self, rows: Array) -> list[Target]:
        """The operator of each edited layer that has one, fitted on these training prompts."""

        def fit(layer: int) -> Operator:
            start, states = layer - (self.params.transition == "aligned"), self.train.states
            return Operator(
                **self.model.remember(_operator, states[:, start], states[:, start + 1], rows)
            )

        windows = self.windows
        return [fit(layer) if layer in windows.operator else None for layer in windows.edited]

    @cached_property
    def actuator(self) -> Actuator:
        directions = unit(np.array([probe.weights[:, 0] for probe in self.probes.values()]))
        return Actuator(self.windows, self.operators(self.imitated), directions)

    @property
    def grid(self) -> Array:
        return GRIDS[self.params.grid]

    @cached_property
    def labels(self) -> Array:
        """Each training prompt's best action, as a row of the grid.

        Only closure prompts are run. For the others the best is the one that changes nothing.
        """
        tried = self.train.take(self.train.closure)
        # Both grids go through one pass, which then serves every claim.
        doses = everywhere(np.concatenate([GRIDS["small"], GRIDS["large"]]), tried, self.windows)
        outcome, small = steer(self.model, tried, self.actuator, doses), len(GRIDS["small"])
        if self.params.grid == "small":
            utility = self.movement(tried, outcome[:small])
        else:
            gain = outcome[small:].output - tried.plain.output
            effort = (self.grid**2).sum(axis=1, keepdims=True)
            utility = gain + CROSSING_REWARD * tried.crossed(outcome[small:]) - EFFORT_COST * effort
        labels = np.zeros(len(self.train), np.intp)
        labels[self.train.closure] = utility.argmax(axis=0)
        return labels

    def features(self, prompts: Prompts) -> Array:
        """A row for each prompt and operator layer, from the unedited pass: (rows, features)."""
        layers = self.windows.operator
        probed = np.stack([self.probes[each](prompts.states[:, each]) for each in layers], axis=1)
        speed, usual = _speed(prompts, layers), _speed(self.train, layers)
        columns = [
            *(probed[..., 0], np.abs(probed[..., 0]), probed[..., 1]),
            *(speed, Reduction.fit(usual)(speed)),
            *(np.linspace(0, 1, len(layers)), np.isin(layers, self.windows.precursor)),
            *(self.finished(prompts).T[..., None] if self.params.features == "all" else ()),
        ]
        return np.stack(np.broadcast_arrays(*columns), -1).reshape(speed.size, -1).astype("f4")

    @cached_property
    def examples(self) -> policy.PolicyData:
        params, layers = self.params, len(self.windows.operator)
        classes = codes_of(self.train.table["class"])
        return policy.PolicyData(
            self.features(self.train),
            classes.repeat(layers),
            self.labels.repeat(layers),
            Forest(params.class_trees, depth=7, leaf=6, seed=42 + self.seed),
            Forest(params.policy_trees, depth=6, leaf=8, seed=142 + self.seed),
        )

    def decide(self, prompts: Prompts) -> dict[str, Any]:
        """What the forests say of each row of `features(prompts)`."""
        return self.model.remember(policy.decide, self.examples, self.features(prompts))

    def gate(self, prompts: Prompts, decision: dict[str, Any]) -> Array:
        """Which prompts may be steered: (..., prompts)."""
        train, gate = self.train, self.params.gate
        if gate == "forest":
            chances, names = decision["chances"], list(np.unique(train.table["class"]))
            by_prompt = chances.reshape(*chances.shape[:-2], len(prompts), -1, len(names))
            return policy.confident(by_prompt, names.index("closure"))
        if gate == "keyword":
            markers = _markers(train)
            return np.array([bool(words & markers) for words in _words(prompts)])
        if gate == "coordinate":
            known, own = self.axis(train.shift), self.axis(prompts.shift)
            return abs(own - known[train.closure].mean()) < abs(own - known[~train.closure].mean())
        return np.ones(len(prompts), bool)

    def doses(self, prompts: Prompts, decision: dict[str, Any]) -> Array:
        """What each prompt is given: (..., prompts, edited layers, 2), with the decision's axes."""
        action, live = decision["action"], self.windows.live
        doses = np.zeros((*action.shape[:-1], len(prompts), *live.shape))
        if self.params.dose == "policy":
            doses[..., 1] = self.params.spare_dose
            doses[..., live[:, 0], :] = self.grid[action.reshape(*doses.shape[:-2], -1)]
        else:
            usual = np.bincount(self.labels[self.train.closure]).argmax()
            doses[:] = self.grid[usual if self.params.dose == "usual" else -1]
        return doses * self.gate(prompts, decision)[..., None, None]


def _speed(prompts: Prompts, layers: list[int]) -> Array:
    """The length of the step after each layer: (prompts, layers)."""
    steps = prompts.states[:, np.add(layers, 1)] - prompts.states[:, layers]
    return np.linalg.norm(steps.astype(np.float64), axis=-1)


def _words(prompts: Prompts) -> list[set[str]]:
    return [set(re.findall(r"\w+", prompt.lower())) for prompt in prompts.table["prompt"]]


def _markers(train: Prompts) -> set[str]:
    """The words of two or more closure prompts and of no other."""
    inside: Counter[str] = Counter()
    outside: Counter[str] = Counter()
    for words, closure in zip(_words(train), train.closure, strict=True):
        (inside if closure else outside).update(words)
    return {word for word, count in inside.items() if count > 1 and word not in outside}
