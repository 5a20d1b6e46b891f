"""What a measure reports for each statistic: a value, and what its uncertainty comes from.

Measures build estimates with the functions here. `intervals` turns them into bounds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Unit = Literal["groups", "seeds", "splits", "draws", "exact"]
Learning = Literal["rises", "varies"]

NOISE = 1e-6
"""Groups that differ by less than this, in a value of size 1, differ only by float32's rounding."""


@dataclass(frozen=True)
class Estimate:
    value: float
    unit: Unit = "exact"
    n: int | None = None
    """How many groups, seeds or draws."""
    without: dict[str, float] = field(default_factory=dict)
    """The value with each group or seed left out. Estimates are paired on these names."""
    counted: bool = False
    """Whether it is a share of counted events, which gets an exact bound."""
    limits: tuple[float, float] | None = None
    """The least and most that it can be, as for a correlation. The least may be infinite."""
    margins: tuple[float, float] | None = None
    """How far the interval reaches below and above the value, where that is already known."""
    undefined: str | None = None
    """Why there is no value. A verdict that needs one is then inconclusive."""
    refits: Sequence[float] = ()
    """The value with what was fitted fitted again. Estimates are paired on their order."""
    fitted_on: int | None = None
    """How many groups that fit had."""
    learning: Learning | None = None
    """How it changes with the amount of training data, which limits what an early look decides."""
    room: tuple[float, float] | None = None
    """How far down and up its bounded parts could move it, if every group were at a limit."""

    @property
    def flat(self) -> bool:
        """Whether every group gives the same value, up to rounding."""
        omitted = np.array(list(self.without.values()))
        if not len(omitted) or not np.isfinite(omitted).all():
            return False
        return bool(np.ptp(omitted) * len(omitted) <= NOISE * max(1, abs(self.value)))

    @property
    def ends(self) -> tuple[float, float] | None:
        """The least and most that it could be, if both are known."""
        if self.room is not None:
            return self.value - self.room[0], self.value + self.room[1]
        ends = (0.0, 1.0) if self.counted else self.limits
        return ends if ends is not None and np.isfinite(ends).all() else None


def exact(value: float, tolerance: float = 0.0) -> Estimate:
    """A number with no sampling error, such as an identity or a weight norm."""
    return Estimate(float(value), margins=(tolerance, tolerance))


def undefined(reason: str) -> Estimate:
    """A statistic that this run cannot give. Say why, and what would settle it."""
    return Estimate(np.nan, undefined=reason)


def group_sums(values: ArrayLike, groups: ArrayLike) -> tuple[list[str], Array]:
    """The distinct groups, and the sum over each of `values` (rows, ...), in float64."""
    names, codes = np.unique(np.asarray(groups), return_inverse=True)
    rows = np.asarray(values, np.float64)
    sums = np.zeros((len(names), *rows.shape[1:]))
    np.add.at(sums, codes, rows)
    return [str(name) for name in names], sums


def of_means(
    statistic: Callable[..., Any], *columns: ArrayLike, groups: ArrayLike, unit: Unit = "groups"
) -> Estimate:
    """A function of the means of `columns`, each (rows, ...), jackknifed over groups.

    Each group is left out by subtracting its sum, so the cost does not grow with the rows.
    """
    names, sizes = group_sums(np.ones(np.shape(groups)), groups)
    if not names:
        return undefined("it has no rows to be measured on")
    sums = [group_sums(column, groups)[1] for column in columns]
    totals, size = [each.sum(axis=0) for each in sums], sizes.sum()

    def omitting(group: int) -> float:
        rest = zip(totals, sums, strict=True)
        return float(statistic(*((t - s[group]) / (size - sizes[group]) for t, s in rest)))

    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(*(total / size for total in totals)))
        without = {name: omitting(i) for i, name in enumerate(names)} if len(names) > 1 else {}
    return Estimate(value, unit, len(names), without)


def mean(values: ArrayLike, groups: ArrayLike) -> Estimate:
    """The mean over rows. With groups of one size, its error is that of the group means."""
    return of_means(float, values, groups=groups)


def share(events: ArrayLike, groups: ArrayLike) -> Estimate:
    """The share of rows where an event happened."""
    return replace(mean(events, groups), counted=True)


def bounded(estimate: Estimate, least: float, most: float) -> Estimate:
    """`estimate`, with a range to give it an interval should all its groups agree."""
    return replace(estimate, limits=(least, most)) if estimate.flat else estimate


def over_seeds(values: ArrayLike) -> Estimate:
    """The mean of one value for each training seed. Runs are paired by their place in the list."""
    seeds = [f"seed {index}" for index in range(np.size(values))]
    return of_means(float, values, groups=seeds, unit="seeds")


def over_splits(values: ArrayLike, kept: float, limits: tuple[float, float]) -> Estimate:
    """The mean of one value for each random subset, of the share `kept`, of the same groups.

    The subsets overlap, so more of them do not shrink the error as more seeds would. This is the
    error of the delete-d jackknife, and that of averaging so few.
    """
    plain = over_seeds(values)
    factor = np.sqrt(1 + np.size(values) * kept / (1 - kept))
    moved = (plain.value + factor * (each - plain.value) for each in plain.without.values())
    without = {f"split {index}": each for index, each in enumerate(moved)}
    return Estimate(plain.value, "splits", plain.n, without, limits=limits)


def jackknife(statistic: Callable[[Array], Any], groups: ArrayLike) -> Estimate:
    """Any statistic, given as a function of a boolean mask of the rows to use."""
    names, codes = np.unique(np.asarray(groups), return_inverse=True)
    if not len(names):
        return undefined("it has no rows to be measured on")
    omitted = names if len(names) > 1 else names[:0]
    without = {str(name): float(statistic(codes != code)) for code, name in enumerate(omitted)}
    return Estimate(float(statistic(codes >= 0)), "groups", len(names), without)


def correlation(x: ArrayLike, y: ArrayLike, groups: ArrayLike) -> Estimate:
    """Pearson's r over rows."""
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    if not len(x) or np.ptp(x) == 0 or np.ptp(y) == 0:
        return undefined("one of the two quantities does not vary, so there is no correlation")
    x, y = x - x.mean(), y - y.mean()

    def pearson(x: float, y: float, xx: float, yy: float, xy: float) -> float:
        return (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))

    return replace(of_means(pearson, x, y, x * x, y * y, x * y, groups=groups), limits=(-1, 1))


def rank_p(real: float, draws: ArrayLike) -> Estimate:
    """(1 + draws at or above the real value) / (1 + draws). Negate both to test for "below"."""
    null = np.asarray(draws, np.float64)
    if not np.isfinite([real, *null]).all():
        return Estimate(np.nan, "draws", len(null))
    # A draw that equals the real value up to rounding is a tie, and ties count against it.
    extreme = np.count_nonzero((null >= real) | np.isclose(null, real, rtol=1e-9, atol=0))
    return Estimate((1 + int(extreme)) / (1 + len(null)), "draws", len(null))


def combine(function: Callable[..., Any], *parts: Estimate) -> Estimate:
    """A smooth function of several estimates, paired on the groups or seeds that they share."""
    if reason := next((part.undefined for part in parts if part.undefined), None):
        return undefined(reason)
    if any(part.unit == "draws" for part in parts):
        return undefined("a rank p cannot be combined with another statistic")
    if any(part.unit != "exact" and part.margins and not part.without for part in parts):
        return undefined(
            "a rank or a count cannot be combined with another; require it `at` a value"
        )

    def at(values: ArrayLike) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(function(*np.array(values)))

    values = [part.value for part in parts]
    if not (sampled := [part for part in parts if part.unit != "exact"]):
        shifts = np.diag([max(part.margins or (0.0,)) for part in parts])
        return exact(at(values), sum(abs(at(values + shift) - at(values)) for shift in shifts))
    names = dict.fromkeys(name for part in sampled for name in part.without)
    without = {name: at([part.without.get(name, part.value) for part in parts]) for name in names}
    fewest = min(sampled, key=lambda part: part.n or 0)
    refitted = [part for part in parts if part.refits]
    refits = [
        at([part.refits[index] if part.refits else part.value for part in parts])
        for index in range(min((len(part.refits) for part in refitted), default=0))
    ]
    fitted_on = min((part.fitted_on or 0 for part in refitted), default=None)
    whole = Estimate(at(values), fewest.unit, fewest.n, without, refits=refits, fitted_on=fitted_on)
    return replace(whole, room=_room(at, parts, flat=whole.flat))


def _room(
    at: Callable[[ArrayLike], float], parts: Sequence[Estimate], *, flat: bool
) -> tuple[float, float] | None:
    """The groups' spread says too little of a share, or of anything on which they all agree."""
    values = np.array([part.value for part in parts])
    moves = []
    for index, part in enumerate(parts):
        if part.unit != "exact" and (flat or part.flat or part.counted or part.room):
            if part.ends is not None:
                others = np.arange(len(parts)) != index
                moves.append([at(np.where(others, values, end)) - at(values) for end in part.ends])
            elif flat:
                return None
    if not moves or not np.isfinite(moves).all():
        return None
    return -float(np.min(moves, 1, initial=0).sum()), float(np.max(moves, 1, initial=0).sum())


def difference(a: Estimate, b: Estimate) -> Estimate:
    return combine(np.subtract, a, b)
