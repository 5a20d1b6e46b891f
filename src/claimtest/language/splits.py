"""Which rows a fitted rule is trained and scored on, and with which labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from claimtest.errors import Undecidable
from claimtest.language import controls
from claimtest.language.trial import Params, Trial
from claimtest.stats.estimates import Array
from claimtest.stats.folds import Fold, grouped_folds, unseen_folds
from claimtest.stats.refits import Halves


class FoldParams(Params):
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """How many blocks the groups are dealt into."""


class ValidationParams(FoldParams):
    hold_out: Literal["group", "wording", "template"] = "group"
    """What a test row shares with no training row. Its group is always held out."""
    labels: Literal["real", "shuffled", "template-map"] = "real"
    """`template-map` deals the classes, or a target's means, out anew among the templates."""
    anchors: Literal["kept", "dropped"] = "kept"
    """`dropped` leaves the clean prompts out of fitting and scoring."""


def halves_of(trial: Trial, folds: list[Fold], classes: Array | None = None) -> Halves:
    """The refits that give a fit's error. An audit that ranks many variants needs none."""
    if trial.draws:
        return Halves([], 0)
    return Halves.of(folds, trial.data["group"], trial.rng("halves"), classes)


@dataclass(frozen=True)
class Validation:
    trial: Trial
    params: ValidationParams

    @cached_property
    def rows(self) -> Array:
        """The rows that are fitted and scored."""
        if self.params.anchors == "kept":
            return np.arange(len(self.trial.data))
        return np.flatnonzero(controls.column(self.trial.data, "condition") != "clean")

    @cached_property
    def folds(self) -> list[Fold]:
        count, rng = self.params.folds, self.trial.rng("folds")
        groups = self.trial.data["group"][self.rows]
        if self.params.hold_out == "group":
            folds = grouped_folds(groups, count, rng)
        else:
            folds = unseen_folds(self.held_units[self.rows], groups, count, rng)
        return [fold.among(self.rows) for fold in folds]

    def class_codes(self, classes: Array) -> Array:
        """Each row's class as a number, in each labelling: (rows, draws)."""
        for fold in self.folds:
            if unmet := set(classes[fold.test]) - set(classes[fold.train]):
                raise Undecidable(
                    f'Holding out a {self.params.hold_out} leaves no row of class "{min(unmet)}" '
                    "to fit on; every class needs several."
                )
        return self.labellings(controls.codes_of(classes), controls.remapped_classes)

    @cached_property
    def held_units(self) -> Array:
        """Each row's group, wording or template: whichever is held out."""
        return controls.column(self.trial.data, self.params.hold_out).astype(str)

    @cached_property
    def templates(self) -> Array:
        return controls.codes_of(controls.column(self.trial.data, "template"))

    def labellings(self, values: Array, remap: Callable[..., Array]) -> Array:
        """The real values, or each draw of a null: (rows, draws, ...)."""
        trial, rows = self.trial, self.rows
        if self.params.labels == "real":
            return values[:, None]
        draws = range(trial.draws) if trial.draws else [trial.draw]
        labellings = np.repeat(values[:, None], len(draws), axis=1)
        used, groups = values[rows], controls.codes_of(trial.data["group"][rows])
        for place, draw in enumerate(draws):
            rng = trial.variation("labels", draw)
            if self.params.labels == "shuffled":
                labellings[rows, place] = used[controls.shuffled_rows(used, groups, rng)]
            else:
                labellings[rows, place] = remap(used, self.templates[rows], rng)
        return labellings
