"""Runs of like transitions, where the last one begins, and series that have no such change."""

from itertools import combinations

import numpy as np

from claimtest.stats.estimates import Array
from claimtest.stats.linear import Reduction
from claimtest.studies.trajectory.stats.clusters import squared_distances

PAPER_TRANSITIONS = 27
PAPER_TAIL = 5
EARLIEST = 0.45
"""The share of the transitions before which no onset is looked for."""


def standardised_products(signatures: Array, degree: int = 0) -> Array:
    """Inner products of the standardised rows, less a polynomial in depth of this degree."""
    rows = Reduction.fit(signatures)(signatures)
    trend = np.linalg.qr(np.vander(np.linspace(-1, 1, len(rows)), degree + 1))[0]
    rows = rows - trend @ (trend.T @ rows)
    # What rounding leaves of a column that the trend explains must not be scaled up again.
    rows[:, rows.std(axis=0) < 1e-9] = 0
    rows = Reduction.fit(rows)(rows)
    return rows @ rows.T


def onset(labels: Array) -> float:
    """Tau: where the last transitions' commonest cluster first runs for two. NaN if it never does.

    The paper looks at the last 5 of 27 transitions; other depths get the same share.
    """
    count = len(labels)
    tail = labels[-max(2, round(count * PAPER_TAIL / PAPER_TRANSITIONS)) :]
    latest_first = tail[::-1]
    inside = labels == latest_first[np.bincount(tail)[latest_first].argmax()]
    starts = np.flatnonzero(inside[:-1] & inside[1:])
    return float(next(iter(starts[starts >= int(EARLIEST * count)]), np.nan))


def agreement(onsets: Array, count: int) -> float:
    """The share of pairs of onsets within one transition of each other (in 27; never less)."""
    tolerance = max(1, round(count / PAPER_TRANSITIONS))
    return float(np.mean([abs(a - b) <= tolerance for a, b in combinations(onsets, 2)]))


def clock(count: int, k: int) -> Array:
    """Depth alone, cut into `k` equal bins."""
    return np.arange(count) * k // count


def random_cuts(count: int, k: int, rng: np.random.Generator) -> Array:
    """`k` runs of random lengths."""
    cuts = np.sort(rng.choice(np.arange(1, count), k - 1, replace=False))
    return np.searchsorted(cuts, np.arange(count), side="right")


def matched_drift(inner: Array, columns: int, rng: np.random.Generator) -> Array:
    """A Gaussian series, (rows, columns), whose rows lie as far apart at each lag as those with
    these inner products do on average. No place along it is special."""
    count, apart = len(inner), squared_distances(inner)
    at_lag = np.array([np.diag(apart, lag).mean() for lag in range(count)])
    lags = np.abs(np.arange(count)[:, None] - np.arange(count))
    centring = np.eye(count) - 1 / count
    variances, axes = np.linalg.eigh(-centring @ at_lag[lags] @ centring / (2 * columns))
    return (axes * np.sqrt(variances.clip(0))) @ rng.standard_normal((count, columns))
