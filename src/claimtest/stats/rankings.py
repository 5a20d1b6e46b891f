"""Counts and ranks among many means of the same rows. Their bounds hold for all at once."""

import numpy as np

from claimtest.stats.bootstrap import critical_value
from claimtest.stats.estimates import Array, Estimate, group_sums


def count_above(cells: Array, bound: float, groups: Array, level: float) -> Estimate:
    """How many of the means of `cells` (cells, rows) exceed `bound`.

    The interval runs from those that clearly do to those that may.
    """
    means, reach, n = _with_reach(cells, groups, level)
    value, least, most = (int((means + step * reach > bound).sum()) for step in (0, -1, 1))
    return Estimate(value, "groups", n, margins=(value - least, most - value))


def rank(cells: Array, own: int, groups: Array, level: float) -> Estimate:
    """The place of one cell's mean, where 1 is the highest. A tie counts against it."""
    means, reach, n = _with_reach(np.delete(cells, own, axis=0) - cells[own], groups, level)
    value, most = (1 + int((means + step * reach >= 0).sum()) for step in (0, 1))
    return Estimate(
        value, "groups", n, margins=(value - 1 - int((means > reach).sum()), most - value)
    )


def _with_reach(cells: Array, groups: Array, level: float) -> tuple[Array, Array, int]:
    """Each mean, how far its interval reaches to either side, and the number of groups."""
    (names, sizes), sums = group_sums(np.ones(len(groups)), groups), group_sums(cells.T, groups)[1]
    n, means, tail = len(names), cells.mean(axis=1), (1 - level) / 2 / max(len(cells), 1)
    if n < 2:
        return means, np.full(len(means), np.inf), n
    omitted = (sums.sum(axis=0) - sums) / (sizes.sum() - sizes)[:, None]
    reach = critical_value(n, tail, n - 1) * np.sqrt((n - 1) * omitted.var(axis=0))
    if (cells == cells.round()).all():
        # Events that were never seen in so few groups may still happen.
        reach = np.maximum(reach, (1 - tail ** (1 / n)) * np.abs(cells).max(initial=1))
    return means, reach, n
