"""A controller tried on the prompts that it never saw, with its own push or a control's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, Self, TypeVar

import numpy as np

from claimtest.data.table import Table
from claimtest.measures.base import Result, Stat, Trial
from claimtest.spec.figures import Figure
from claimtest.stats.estimates import Array, Estimate, combine, share
from claimtest.stats.folds import Fold
from claimtest.stats.vectors import unit
from claimtest.studies.trajectory.engine.actuator import Operator
from claimtest.studies.trajectory.intervention.controller import Controller
from claimtest.studies.trajectory.intervention.params import ControllerParams, Windows
from claimtest.studies.trajectory.intervention.prompts import Prompts, Response, held_out
from claimtest.studies.trajectory.intervention.steered_passes import (
    Actuator,
    Additions,
    Target,
    steer,
)
from claimtest.studies.trajectory.observation.margins import clean_accuracy
from claimtest.studies.trajectory.refitting import with_refits

CLEAN_ACCURACY = Stat("How often the output prefers the lead on clean prompts.", none=0.5)
ACCURACIES = {
    "clean_accuracy": CLEAN_ACCURACY,
    "task_accuracy": Stat(
        "The mean of how often it prefers the lead on stable prompts, and the competitor on "
        "closure ones.",
        none=0.5,
    ),
}
RISING = ("flip_rate", "specificity")
"""A policy's held-out successes, which rise with its training data."""

Statistics = dict[str, Estimate]
P = TypeVar("P", bound=ControllerParams)


def task_accuracy(margin: Array, data: Table) -> Estimate:
    """Balanced over the two classes, so a model that always gives one answer scores a half."""
    stable, closure = (data["class"] == name for name in ("stable", "closure"))
    keeps = share(margin[stable] > 0, data["group"][stable])
    updates = share(margin[closure] < 0, data["group"][closure])
    return combine(lambda a, b: (a + b) / 2, keeps, updates)


@dataclass(frozen=True)
class Experiment:
    trial: Trial
    controller: Controller
    test: Prompts
    accuracies: Statistics
    """Of the unedited model, on all prompts."""

    @classmethod
    def of(cls, trial: Trial, params: ControllerParams) -> Self:
        model, data = trial.model, trial.data
        windows, test = Windows.of(model, params), held_out(data, params.hold_out)
        prompts = Prompts.observe(model, data, windows, params.goal)
        controller = Controller(model, params, windows, prompts.take(~test), trial.seed)
        lead = prompts.plain.output if params.goal == "lead" else -prompts.plain.output
        accuracies = {
            "clean_accuracy": clean_accuracy(lead, data),
            "task_accuracy": task_accuracy(lead, data),
        }
        return cls(trial, controller, prompts.take(test), accuracies)

    @cached_property
    def decision(self) -> dict[str, Any]:
        return self.controller.decide(self.test)

    @cached_property
    def open(self) -> Array:
        return self.controller.gate(self.test, self.decision)

    @cached_property
    def doses(self) -> Array:
        return self.controller.doses(self.test, self.decision)

    @property
    def inverted(self) -> bool:
        """Whether the coordinate falls as the goal's margin rises."""
        return bool(self.controller.axis.axis.sum() < 0)

    @property
    def notes(self) -> list[str]:
        note = (
            "In this model closure prompts favour the lead more than stable ones do, against the "
            "task, so raising the coordinate lowers the margin of the answer steered towards."
        )
        return [note] if self.inverted else []

    def steer(self, doses: Array, *, top: bool = False) -> Response:
        """The outcome of the push under `doses`, (variants, prompts, layers, 2).

        A random push replaces the last variant's, and gives one outcome for each draw wanted.
        """
        trial, push = self.trial, self.controller.params.push
        if push not in ("random", "random-updates"):
            return steer(trial.model, self.test, self._actuator(), doses, top=top)
        noise = self._noise(trial.variations("directions"))
        additions, actuator = Additions(unit(noise)[:, None]), self.controller.actuator
        outcome = steer(trial.model, self.test, actuator, doses, additions=additions, top=top)
        return outcome[len(doses) :]

    def result(
        self,
        score: Callable[[Response], Statistics],
        outcome: Response,
        figures: Sequence[Figure] = (),
    ) -> Result:
        """The first variant's statistics, and every variant's as draws if there are several."""
        scored = [score(outcome[variant]) for variant in range(len(outcome))]
        draws = {name: [each[name].value for each in scored] for name in scored[0]}
        return Result(scored[0], figures, self.notes, draws if len(scored) > 1 else {})

    def _actuator(self) -> Actuator:
        controller, train, test = self.controller, self.controller.train, self.test
        layers, imitated = controller.windows.edited, controller.imitated
        targets: list[Target]
        match controller.params.push:
            case "pooled-operator":
                targets = controller.operators(np.ones_like(imitated))
            case "shuffled-operator":
                targets = controller.operators(self.trial.variation("rows").permutation(imitated))
            case "stable-mean":
                stable = train.table["class"] == "stable"
                targets = [train.states[stable, layer].mean(axis=0) for layer in layers]
            case "clean-twin":
                targets = [test.states[test.table.anchors(), layer] for layer in layers]
            case "skip":
                targets = [None for _ in layers]
            case _:
                return controller.actuator
        return replace(controller.actuator, targets=targets)

    def _noise(self, generators: list[np.random.Generator]) -> Array:
        """Gaussian vectors, (draws, layers, width): alike in all directions, or else spread like
        the operator's updates to closure training prompts, with their mean's direction removed."""
        controller, train = self.controller, self.controller.train
        layers, width = controller.windows.edited, train.states.shape[2]
        if controller.params.push == "random":
            return np.array([rng.standard_normal((len(layers), width)) for rng in generators])
        noise = []
        for layer, target in zip(layers, controller.actuator.targets, strict=True):
            before, after = (train.states[train.closure, each] for each in (layer - 1, layer))
            updates = (target(before) if isinstance(target, Operator) else before) - after
            real = unit(updates.mean(axis=0))
            aside = updates - np.outer(updates @ real, real)
            noise.append([rng.standard_normal(len(aside)) @ aside for rng in generators])
        return np.stack(noise, axis=1)


def refitted(measure: Callable[[Experiment, P], Result]) -> Callable[[Trial, P], Result]:
    """A measure of an experiment, whose intervals cover the error of fitting the controller."""

    @wraps(measure)
    def run(trial: Trial, params: P) -> Result:
        experiment = Experiment.of(trial, params)
        train = experiment.controller.train
        rows = np.arange(len(train))

        def fit(folds: list[Fold]) -> Result:
            kept = train.take(np.isin(rows, folds[0].train))
            controller = replace(experiment.controller, train=kept)
            return measure(replace(experiment, controller=controller), params)

        training = replace(trial, data=train.table)
        result = with_refits(training, fit, [Fold(rows, rows)], train.table["class"])
        statistics = {
            name: replace(each, learning="rises") if name in RISING and each.learning else each
            for name, each in result.statistics.items()
        }
        # Nothing is fitted for the accuracies, so they carry no error of a fit.
        return replace(result, statistics=statistics | experiment.accuracies)

    return run
