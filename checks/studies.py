"""Simulated studies whose true value is known, one for each kind of interval."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from claimtest.run.derived import swept
from claimtest.spec.claim import Sweep
from claimtest.stats import estimates, rankings, scores
from claimtest.stats.estimates import Array, Estimate
from claimtest.stats.refits import REFITS

Noise = Callable[..., Array]
"""(generator, *shape) -> values with mean 0 and variance 1."""
Sample = Callable[[int, float], Estimate]
"""The estimate on a sample's first n groups. Those that bring their own bounds use the level."""

SWEEP = Sweep(over="x", values=list(range(5)))
ROWS = 8  # In a group, where a study has several.
CELLS = 12  # In a map.


def lognormal(sigma: float) -> Noise:
    centre = np.exp(sigma**2 / 2)
    spread = centre * np.sqrt(np.expm1(sigma**2))
    return lambda rng, *shape: (rng.lognormal(0, sigma, shape) - centre) / spread


def rare(rate: float) -> Noise:
    """Groups that differ a little, and at this rate by a hundred times as much."""

    def draw(rng, *shape):
        values = (rng.random(shape) < rate) - rate + 0.01 * rng.standard_normal(shape)
        return values / np.sqrt(rate * (1 - rate) + 0.01**2)

    return draw


NOISES: dict[str, Noise] = {
    "normal": lambda rng, *shape: rng.standard_normal(shape),
    "exponential": lambda rng, *shape: rng.standard_exponential(shape) - 1,
}
BEYOND: dict[str, Noise] = {
    "exponential": NOISES["exponential"],
    "lognormal 0.5": lognormal(0.5),
    "lognormal 1": lognormal(1.0),
    "lognormal 1.5": lognormal(1.5),
    "1 in 10 differs, range unknown": rare(0.1),
}
"""Tails too heavy for an interval that sees only a few groups."""


@dataclass(frozen=True)
class Study:
    draw: Callable[[np.random.Generator, Noise, int], Sample]
    """Draws the most groups that any look will see."""
    truth: float
    gap: float
    """Power is measured against a threshold this far below the truth."""
    noisy: bool = True
    """Whether it uses the noise that it is given."""
    cost: int = 1
    """A slow study divides its trials by this."""
    unit: str = "groups"
    whole: bool = False
    """Whether it is a whole number, whose nearest false thresholds lie half a step away."""


def of_rows(statistic, groups, *columns) -> Sample:
    return lambda n, _level: statistic(*(each[groups < n] for each in (*columns, groups)))


def of_groups(statistic, *columns) -> Sample:
    return of_rows(statistic, np.arange(len(columns[0])), *columns)


def uneven(rng, n):
    return np.repeat(np.arange(n), rng.integers(1, 2 * ROWS, n))


def group_mean(rng, noise, n):
    return of_groups(estimates.mean, noise(rng, n))


def unequal_groups(rng, noise, n):
    groups = uneven(rng, n)
    return of_rows(estimates.mean, groups, noise(rng, n)[groups])


def ratio(rng, noise, n):
    shared, top, bottom = noise(rng, 3, n)
    scale = 1 + 0.1 * shared
    return of_groups(paired(np.divide), scale * (2 + top), scale * (1 + 0.2 * bottom))


def paired(function, part=estimates.mean):
    return lambda a, b, groups: estimates.combine(function, part(a, groups), part(b, groups))


def related(rng, noise, n, r):
    x, rest = noise(rng, 2, n)
    return x, r * x + np.sqrt(1 - r**2) * rest


def correlation(r):
    return lambda rng, noise, n: of_groups(estimates.correlation, *related(rng, noise, n, r))


def r_squared(rng, noise, n):
    x, y = related(rng, noise, n, np.sqrt(0.8))
    return of_groups(scores.r2, y, np.sqrt(0.8) * x)


def r_squared_gain(rng, noise, n):
    """One prediction explains 0.8 of the variance, and the other the 0.3 that is part of that."""
    first, second, rest = np.sqrt([[0.3], [0.5], [0.2]]) * noise(rng, 3, n)

    def gain(truth, better, worse, groups):
        return estimates.difference(*(scores.r2(truth, each, groups) for each in (better, worse)))

    return of_groups(gain, first + second + rest, first + second, first)


def macro_f1(score):
    """Each group holds both classes, and its errors are clustered."""

    def draw(rng, _noise, n):
        groups, truth = np.repeat(range(n), ROWS), np.arange(n * ROWS) % 2
        return of_rows(scores.macro_f1, groups, truth, truth ^ clustered(rng, groups, 1 - score))

    return draw


def halves_lead(rng, noise, n):
    """The variant keeps exactly half of an effect of 4."""
    shared, own = noise(rng, 2, n)
    return of_groups(paired(lambda a, b: a / 2 - b), 4 + shared, 2 + shared / 2 + own)


def seeds(rng, noise, n):
    return of_groups(lambda values, _: estimates.over_seeds(values), noise(rng, n))


def clustered(rng, groups, rate):
    """In half of the groups every row copies the first."""
    n = groups.max() + 1
    together, first = rng.random(n) < 0.5, rng.random(n) < rate
    return np.where(together[groups], first[groups], rng.random(len(groups)) < rate)


def clustered_share(rate):
    def draw(rng, _noise, n):
        groups = uneven(rng, n)
        return of_rows(estimates.share, groups, clustered(rng, groups, rate))

    return draw


def share_difference(rate):
    """An edit breaks rows at this rate, and mends none."""

    def draw(rng, _noise, n):
        groups = uneven(rng, n)
        change = paired(np.subtract, estimates.share)
        before = rng.random(len(groups)) < 0.8
        return of_rows(change, groups, before & ~clustered(rng, groups, rate / 0.8), before)

    return draw


def in_unit_range(values, groups):
    return estimates.bounded(estimates.mean(values, groups), 0, 1)


def bounded_mean(rng, _noise, n):
    return of_groups(in_unit_range, rng.beta(1, 4, n))


def with_events(rng, rate, n):
    """Most groups lie between 0 and 0.2, and the others between 0.8 and 1."""
    return 0.8 * (rng.random(n) < rate) + 0.2 * rng.random(n)


def rare_events(rate):
    return lambda rng, _noise, n: of_groups(in_unit_range, with_events(rng, rate, n))


def rare_change(rng, _noise, n):
    change = paired(np.subtract, in_unit_range)
    return of_groups(change, with_events(rng, 0.1, n), with_events(rng, 0, n))


def peak(sign):
    """A flat curve with independent points, where choosing the best flatters it most."""

    def draw(rng, noise, most):
        curve = sign * noise(rng, len(SWEEP.values), most)

        def sample(n, level):
            points = [{"x": estimates.mean(values[:n], range(n))} for values in curve]
            return swept(SWEEP, points, level)["x peak"]

        return sample

    return draw


def in_a_map(statistic):
    """Every cell lies a hair below 0. With its long tail downward, it often seems to lie above."""

    def draw(rng, noise, most):
        cells = -1e-9 - noise(rng, CELLS, most)
        return lambda n, level: statistic(cells[:, :n], np.arange(n), level)

    return draw


def count(cells, groups, level):
    return rankings.count_above(cells, 0, groups, level)


def rank(cells, groups, level):
    """Of one more cell, which is 0 in every group."""
    return rankings.rank(np.vstack([cells, 0 * groups]), len(cells), groups, level)


def fitted(test_groups):
    """A mean less that of n training groups, tested on this many groups for each of those."""

    def draw(rng, noise, most):
        train, test = noise(rng, most), noise(rng, test_groups * most)

        def sample(n, _level):
            tested = test[: test_groups * n]
            found = estimates.mean(tested - train[:n].mean(), range(len(tested)))
            halves = rng.permuted(np.tile(train[:n], (REFITS, 1)), axis=1)[:, : n // 2]
            return replace(found, refits=list(tested.mean() - halves.mean(axis=1)), fitted_on=n)

        return sample

    return draw


def rising(rng, noise, most):
    """A score that falls short of its value at the cap, by less as its training data grow."""
    values = noise(rng, most)
    return lambda n, _level: replace(
        estimates.mean(values[:n] - 16 * (1 / n - 1 / most), range(n)), learning="rises"
    )


STUDIES = {
    "mean": Study(group_mean, 0, 1),
    "mean, unequal groups": Study(unequal_groups, 0, 1),
    "ratio": Study(ratio, 2, 1, cost=2),
    "correlation of 0": Study(correlation(0), 0, 0.5, cost=2),
    "correlation of 0.5": Study(correlation(0.5), 0.5, 0.4, cost=2),
    "correlation of 0.9": Study(correlation(0.9), 0.9, 0.4, cost=2),
    "R squared of 0.8": Study(r_squared, 0.8, 0.4, cost=2),
    "difference of two R squared": Study(r_squared_gain, 0.5, 0.4, cost=4),
    "macro-F1 of 0.6": Study(macro_f1(0.6), 0.6, 0.3, noisy=False, cost=2),
    "macro-F1 of 0.9": Study(macro_f1(0.9), 0.9, 0.3, noisy=False, cost=2),
    "halves": Study(halves_lead, 0, 1, cost=2),
    "seeds": Study(seeds, 0, 2, unit="seeds"),
    "share of 0.5": Study(clustered_share(0.5), 0.5, 0.3, noisy=False, cost=2),
    "share of 0.9": Study(clustered_share(0.9), 0.9, 0.3, noisy=False, cost=2),
    "share of 0.02": Study(clustered_share(0.02), 0.02, 0.02, noisy=False, cost=2),
    "two shares, 1 in 10 differs": Study(share_difference(0.1), -0.1, 0.3, noisy=False, cost=2),
    "two shares, 1 in 50 differs": Study(share_difference(0.02), -0.02, 0.3, noisy=False, cost=2),
    "bounded mean": Study(bounded_mean, 0.2, 0.16, noisy=False),
    "bounded mean, 1 in 10 differs": Study(rare_events(0.1), 0.18, 0.1, noisy=False, cost=2),
    "bounded mean, 1 in 50 differs": Study(rare_events(0.02), 0.116, 0.1, noisy=False, cost=2),
    "peak": Study(peak(1), 0, 1, cost=4),
    "peak, mirrored": Study(peak(-1), 0, 1, cost=4),
    "count": Study(in_a_map(count), 0, 1, whole=True),
    "rank": Study(in_a_map(rank), 1, 1, whole=True),
    "fitted mean": Study(fitted(1), 0, 1, cost=2),
    "poorly fitted mean": Study(fitted(10), 0, 1, cost=2),
    "rising score": Study(rising, 0, 1, cost=2),
}
RARE_CHANGE = Study(rare_change, 0.08, 0.1, noisy=False)
"""A difference of two bounded means, most of whose groups are not near a limit."""
