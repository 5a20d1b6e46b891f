"""Distances between all pairs of rows, and how well two sets of them agree."""

from dataclasses import replace

import numpy as np

from claimtest.stats.estimates import Array, Estimate, of_means, of_products, undefined
from claimtest.stats.pairs import left_out
from claimtest.stats.vectors import unit

# Cosine distances of float32 vectors that vary by less than this are all the same distance.
ROUNDING = 1e-12


def cosine_distances(vectors: Array) -> Array:
    """(rows, width) to (rows, rows)."""
    units = unit(vectors)
    return 1 - units @ units.T


def ranked(distances: Array) -> Array:
    """Each pair's rank among all pairs. Their correlation is Spearman's."""
    from scipy.stats import rankdata

    ranks, upper = np.zeros(distances.shape), np.triu_indices(len(distances), 1)
    ranks[upper] = rankdata(distances[upper])
    return ranks + ranks.T


def pair_correlation(x: Array, y: Array, groups: Array) -> Estimate:
    """Pearson's r between two symmetric (rows, rows) tables, over pairs of different rows.

    Pairs are not independent, so the jackknife leaves out every pair that touches a group.
    """
    names, codes = np.unique(groups, return_inverse=True)
    pairs = 1 - np.eye(len(codes))
    if len(codes) < 3 or any(np.ptp(table[pairs > 0]) < ROUNDING for table in (x, y)):
        return undefined("the distances between prompts do not vary, so there is no correlation")
    x, y = (pairs * (table - np.average(table, weights=pairs)) for table in (x, y))
    members = (codes == np.arange(len(names))[:, None]).astype(np.float64)

    def sums(term: Array) -> Array:
        """Over all pairs, and then without each group."""
        touching = members @ term
        lost = 2 * touching.sum(axis=1) - (touching * members).sum(axis=1)
        return term.sum() - np.append(0, lost)

    n, sx, sy, xx, yy, xy = map(sums, (pairs, x, y, x * x, y * y, x * y))
    with np.errstate(divide="ignore", invalid="ignore"):
        r = (n * xy - sx * sy) / np.sqrt((n * xx - sx**2) * (n * yy - sy**2))
    return replace(of_products(left_out([str(name) for name in names], r)), limits=(-1, 1))


def closeness(distances: Array, groups: Array) -> Estimate:
    """One over the mean distance, so that a control with half the effect is twice as far away.

    Cosines near 1 would not do: every control would keep nearly all of them.
    """
    return of_means(lambda distance: 1 / max(distance, ROUNDING), distances, groups=groups)
