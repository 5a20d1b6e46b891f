"""What every run on one table shares: its folds and refits, and what has been read or fitted."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from claimtest.data.records import column_name
from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import DataError, unknown
from claimtest.language.bases import Basis
from claimtest.language.labels import labels_in
from claimtest.language.places import Place
from claimtest.language.splits import Split, given_split, halves_of
from claimtest.language.trial import Trial
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array
from claimtest.stats.folds import Fold
from claimtest.stats.refits import NO_HALVES, Halves

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Remembering:
    _made: dict[Hashable, Any] = field(default_factory=dict, kw_only=True)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def forget(self) -> None:
        self._made.clear()


@dataclass(frozen=True, eq=False)
class Stage(Remembering):
    trial: Trial
    split: Split
    bases: Sequence[Basis]
    means: Sequence[str]
    """The columns whose means are written."""
    refitting: bool
    """Whether the error of what is fitted is wanted."""
    places: list[Place] = field(default_factory=list)
    """All that are edited or read. They are listed before the first pass."""
    notes: dict[str, None] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.trial.model

    @property
    def data(self) -> Table:
        return self.trial.data

    @cached_property
    def prompts(self) -> list[list[int]]:
        return self.model.encode(self.data)

    @cached_property
    def blocks(self) -> dict[Site, list[int]]:
        """What one pass must read, to serve every place."""
        found = defaultdict(set)
        for place in self.places:
            for unit in place.units(self.model):
                found[unit.site].add(unit.block)
        return {site: sorted(blocks) for site, blocks in found.items()}

    @cached_property
    def folds(self) -> list[Fold]:
        """A direction is tried only on test rows. A mean alone leaves every row to be scored."""
        if any(basis.fitted for basis in self.bases):
            return self.split.of(self.trial)
        every, scored = np.arange(len(self.data)), self.trial.scored
        fold = Fold(every, every)
        if len(set(self.data.columns.get("split", ()))) > 1 and (sides := given_split(self.data)):
            fold = sides if self.bases else Fold(sides.train, every)
        wanted = np.isin(self.data["group"][fold.test], scored)
        return [Fold(fold.train, fold.test[wanted]) if scored else fold]

    @cached_property
    def rows(self) -> Indices:
        """Those that are scored."""
        return np.unique(np.concatenate([fold.test for fold in self.folds]))

    @cached_property
    def fold_of(self) -> Indices:
        """For each row of the table, the fold that scores it."""
        found = np.zeros(len(self.data), np.intp)
        for number, fold in enumerate(self.folds):
            found[fold.test] = number
        return found

    @cached_property
    def halves(self) -> Halves:
        fitted = [basis for basis in self.bases if basis.fitted]
        # The error of a mean over the very prompts that are scored is in their own spread.
        apart = len(self.folds[0].train) < len(self.data)
        if not self.refitting or not (
            fitted or any(apart or column_name(each) != "prompt" for each in self.means)
        ):
            return NO_HALVES
        if not (classed := [self.chosen(basis) for basis in fitted if basis.has_classes]):
            # A mean is over the whole table at every look.
            return replace(halves_of(self.trial, self.folds), learning="varies" if fitted else None)
        # A difference of means is known only as well as its smaller side.
        sides = [
            f.train[each[f.train] == side]
            for each in classed
            for f in self.folds
            for side in (1, 0)
        ]
        fewest = min(len(set(self.data["group"][rows])) for rows in sides)
        kinds = np.array(classed).T @ 2 ** np.arange(len(classed))
        return replace(halves_of(self.trial, self.folds, kinds), fitted_on=fewest)

    @property
    def fits(self) -> list[list[Fold]]:
        """The folds of the fit itself, and then those of each refit."""
        return [self.folds, *self.halves.folds]

    def chosen(self, basis: Basis) -> Array:
        """Whether each row is in the class that a fitted basis points to."""
        labels = labels_in(self.data, basis.label)
        toward = basis.toward or self.trial.first_row.get(column_name(basis.label), labels[0])
        if toward not in labels:
            raise DataError(f"{self.data.name}: {unknown(basis.label, toward, labels)}")
        if not basis.toward:
            self.notes[f'The vector points toward "{toward}", the class of the first row.'] = None
        return labels == toward


@dataclass(frozen=True, eq=False)
class Scene(Remembering):
    """As many of the scored rows as there is memory for at a time."""

    stage: Stage
    rows: Indices

    @property
    def model(self) -> Model:
        return self.stage.model

    @cached_property
    def data(self) -> Table:
        return self.stage.data.take(self.rows)
