"""The error of a fit, from fitting it again on random halves of its training groups.

Estimates from halves vary about as much as the whole one would over fresh training sets. Unlike
leaving one group out at a time, that holds for a classifier's steps too, and takes few fits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from claimtest.stats.estimates import Array, Estimate, Learning
from claimtest.stats.folds import Fold, codes_of

REFITS = 10


@dataclass(frozen=True)
class Halves:
    folds: list[list[Fold]]
    """For each refit, the folds with half of their training groups, and the same test rows."""
    fitted_on: int
    """The fewest groups that a whole fit had."""
    learning: Learning | None = "varies"
    """As in `Estimate`, for all that it widens."""

    @classmethod
    def of(
        cls,
        folds: Sequence[Fold],
        groups: ArrayLike,
        rng: np.random.Generator,
        classes: Array | None = None,
    ) -> Self:
        """Folds keep the same groups as far as they can. A half never loses one of `classes`."""
        codes = codes_of(groups)
        kinds = np.zeros_like(codes) if classes is None else codes_of(classes)
        turns = [rng.permutation(codes.max() + 1)[codes] for _ in range(REFITS)]
        halved = [[_half(fold, turn, kinds) for fold in folds] for turn in turns]
        return cls(halved, min(len(np.unique(codes[fold.train])) for fold in folds))

    def widen(
        self, statistics: Mapping[str, Estimate], refits: Sequence[Mapping[str, float]]
    ) -> dict[str, Estimate]:
        """`statistics`, each with the spread of its values in `refits`."""

        def widened(name: str, estimate: Estimate) -> Estimate:
            if estimate.unit != "groups" or not refits or name not in refits[0]:
                return estimate
            values = np.array([refit[name] for refit in refits], np.float64)
            with np.errstate(invalid="ignore"):
                moved = estimate.value + values - values.mean()
            return replace(
                estimate, refits=moved.tolist(), fitted_on=self.fitted_on, learning=self.learning
            )

        return {name: widened(name, estimate) for name, estimate in statistics.items()}


NO_HALVES = Halves([], 0)


def values_of(statistics: Mapping[str, Estimate]) -> dict[str, float]:
    return {name: estimate.value for name, estimate in statistics.items()}


def _half(fold: Fold, turn: Array, kinds: Array) -> Fold:
    turn, kinds = turn[fold.train], kinds[fold.train]
    present = np.unique(turn)
    first_of_kind = np.full(kinds.max() + 1, np.iinfo(np.intp).max)
    np.minimum.at(first_of_kind, kinds, turn)
    kept = np.union1d(present[: len(present) // 2], first_of_kind)
    return Fold(fold.train[np.isin(turn, kept)], fold.test)
