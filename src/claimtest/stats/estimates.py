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
SKEWNESS = 2.5
"""What an interval allows for where the groups cannot show their own. Exponential ones have 2."""
SKEWNESS_OF_PRODUCTS = 2.0
"""The same for a correlation or R squared, whose squares and products have longer tails."""
NEAR_A_LIMIT = 0.05
"""As a share of the range."""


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
    averaged: bool = False
    """Whether it is a plain mean over rows, so that its limits hold for each group too."""
    skewness: float = 0.0
    """How much its interval allows for on both sides, whether or not the groups show any."""
    constant: bool = False
    """Whether it is exact and owes nothing to the data, so that an early look can decide it."""

    @property
    def deviations(self) -> Array:
        """The jackknife's pseudo-values less their mean. For equal groups, each less the whole."""
        omitted = np.array(list(self.without.values()))
        with np.errstate(invalid="ignore"):
            return (len(omitted) - 1) * (omitted.mean() - omitted) if len(omitted) else omitted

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


def exact(value: float, tolerance: float = 0.0, *, constant: bool = False) -> Estimate:
    """A number with no interval, such as an identity or a count. A weight norm is `constant`."""
    return Estimate(float(value), margins=(tolerance, tolerance), constant=constant)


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
    return Estimate(value, unit, len(names), without, skewness=_skewness_of(sizes))


def _skewness_of(sizes: Array) -> float:
    """Where a few large groups carry the value, the rest say little about the shape of its error.

    Sizes whose standard deviation is two fifths of their mean get the whole allowance.
    """
    return SKEWNESS * min(1.0, float(sizes.std() / sizes.mean()) / 0.4)


def mean(values: ArrayLike, groups: ArrayLike) -> Estimate:
    """The mean over rows. With groups of one size, its error is that of the group means."""
    return replace(of_means(float, values, groups=groups), averaged=True)


def share(events: ArrayLike, groups: ArrayLike) -> Estimate:
    """The share of rows where an event happened."""
    return replace(mean(events, groups), counted=True)


def bounded(estimate: Estimate, least: float, most: float, *, of_events: bool = False) -> Estimate:
    """`estimate`, with a range that lets its interval allow for rare events.

    A mean over rows always uses it. Any other statistic, and whatever is combined from a mean, uses
    it where half of the groups or more agree exactly. For a mean, or a score `of_events` such as
    F1, groups that lie near a limit count as well.
    """
    groups = estimate.value + estimate.deviations
    if not len(groups) or not np.isfinite(groups).all() or np.isinf(most - least):
        return estimate
    tied = np.abs(groups - np.median(groups)) <= NOISE * max(1, abs(estimate.value))
    near = np.minimum(groups - least, most - groups) <= NEAR_A_LIMIT * (most - least)
    if np.mean(tied | near if of_events or estimate.averaged else tied) >= 0.5:
        room = (estimate.value - least, most - estimate.value)
        return replace(estimate, limits=(least, most), room=room)
    return replace(estimate, limits=(least, most)) if estimate.averaged else estimate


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
    return Estimate(plain.value, "splits", plain.n, without, limits=limits, skewness=SKEWNESS)


def jackknife(statistic: Callable[[Array], Any], groups: ArrayLike) -> Estimate:
    """Any statistic, given as a function of a boolean mask of the rows to use."""
    names, codes = np.unique(np.asarray(groups), return_inverse=True)
    if not len(names):
        return undefined("it has no rows to be measured on")
    omitted = names if len(names) > 1 else names[:0]
    without = {str(name): float(statistic(codes != code)) for code, name in enumerate(omitted)}
    value, skewness = float(statistic(codes >= 0)), _skewness_of(np.bincount(codes))
    return Estimate(value, "groups", len(names), without, skewness=skewness)


def correlation(x: ArrayLike, y: ArrayLike, groups: ArrayLike) -> Estimate:
    """Pearson's r over rows."""
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    if not len(x) or np.ptp(x) == 0 or np.ptp(y) == 0:
        return undefined("one of the two quantities does not vary, so there is no correlation")
    x, y = x - x.mean(), y - y.mean()

    def pearson(x: float, y: float, xx: float, yy: float, xy: float) -> float:
        return (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))

    found = of_means(pearson, x, y, x * x, y * y, x * y, groups=groups)
    return replace(of_products(found), limits=(-1, 1))


def of_products(estimate: Estimate) -> Estimate:
    """`estimate`, with the wider interval that a correlation or R squared needs."""
    return replace(estimate, skewness=max(estimate.skewness, SKEWNESS_OF_PRODUCTS))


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
        tolerance = sum(abs(at(values + shift) - at(values)) for shift in shifts)
        return exact(at(values), tolerance, constant=all(part.constant for part in parts))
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
    return replace(
        whole,
        learning="varies" if any(part.learning for part in parts) else None,
        room=_room(at, parts, flat=whole.flat),
        skewness=max(part.skewness for part in parts),
    )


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
