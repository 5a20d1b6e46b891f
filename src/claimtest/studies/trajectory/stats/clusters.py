"""Cluster a few points, and compare clusterings."""

import numpy as np

from claimtest.stats.estimates import Array

MAX_STEPS = 300


def squared_distances(inner: Array) -> Array:
    """Between points, from their inner products: (..., points, points)."""
    own = np.einsum("...ii->...i", inner)
    return (own[..., None] + own[..., None, :] - 2 * inner).clip(0)


def k_means(inner: Array, k: int, rng: np.random.Generator, starts: int = 50) -> Array:
    """The labels of the best of `starts` runs of k-means++, from the points' inner products.

    The runs advance together. For tens of points that is many times as fast as scikit-learn,
    which matters when every null draw is clustered again.
    """
    own, apart = np.diag(inner), squared_distances(inner)
    seeds = rng.integers(len(inner), size=(starts, 1))
    for _ in range(k - 1):
        odds = apart[seeds].min(axis=1)
        # The least of exponential waiting times is a draw in proportion to their rates.
        drawn = (odds / rng.standard_exponential(odds.shape)).argmax(axis=1)
        seeds = np.column_stack([seeds, drawn])

    labels = apart[seeds].argmin(axis=1)
    for _ in range(MAX_STEPS):
        members = labels[:, None] == np.arange(k)[:, None]
        sizes = members.sum(axis=2, keepdims=True)
        toward = members @ inner / sizes.clip(1)
        centre_squares = (toward * members).sum(axis=2, keepdims=True) / sizes.clip(1)
        distances = np.where(sizes > 0, own - 2 * toward + centre_squares, np.inf)
        before, labels = labels, distances.argmin(axis=1)
        if (labels == before).all():
            break
    return labels[distances.min(axis=1).sum(axis=1).argmin()]


def matched_share(a: Array, b: Array) -> float:
    """The share of points with the same label, under the best renaming of one side's labels."""
    from scipy.optimize import linear_sum_assignment

    counts = np.zeros((a.max() + 1, b.max() + 1))
    np.add.at(counts, (a, b), 1)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(a))
