"""How many standard errors an interval reaches to each side: Student's t, or the bootstrap's."""

from functools import lru_cache

import numpy as np
from scipy.special import stdtrit

from claimtest.stats.estimates import SKEWNESS, Array

RESAMPLES = 2000
MOST_RESAMPLED = 256
"""With more groups than this, the bootstrap's quantiles are those of its closed form."""
FEWEST_FOR_FAR_TAILS = 32
HIDDEN_SKEW = 1.5
"""The skew that a sample is taken to hide, as a multiple of what it shows."""


def critical_value(n: float, tail: float, degrees: float, skewness: float = SKEWNESS) -> float:
    """Student's t, plus the Cornish-Fisher term for the mean of groups with this skewness."""
    t = stdtrit(degrees, 1 - tail)
    return t + skewness * (2 * t**2 + 1) / (6 * np.sqrt(n))


def critical_values(deviations: Array, n: float, tail: float, *, resample: bool = True) -> Array:
    """Below and above the mean of `n` groups that differ from it as `deviations` do.

    The bootstrap follows the sample's skew. A sample seldom holds the far end of its long tail,
    and so shows too little, which is why that side also gets the term for a hidden skew.
    """
    skew = np.mean(deviations**3) / np.mean(deviations**2) ** 1.5
    skews = np.maximum([-skew, skew], 0)
    t = critical_value(n, tail, n - 1, 0)
    term = critical_value(n, tail, n - 1, 1) - t
    least = t + _unseen_skewness(n, tail) * term
    if not resample or len(deviations) > MOST_RESAMPLED:
        return np.maximum(t + (1 + HIDDEN_SKEW) * skews * term, least)
    # Among ties or very few groups many resamples have no spread, and so an infinite t.
    most = t + np.maximum(SKEWNESS, 3 * skews) * term
    return np.clip(_bootstrap_t(deviations, tail) + HIDDEN_SKEW * skews * term, least, most)


def _unseen_skewness(n: float, tail: float) -> float:
    """A few groups say too little of the tail beyond 2.5%, and less with each halving of it."""
    halvings = np.log2(0.025 / tail) if n < FEWEST_FOR_FAR_TAILS else 0
    return float(np.clip(1.5 * halvings, 0, SKEWNESS))


def _bootstrap_t(deviations: Array, tail: float) -> Array:
    """The upper quantile of the resamples' t, and the lower one negated."""
    ordered = np.sort(deviations) / deviations.std()
    # Each resample also has its mirror image, so that negating the groups mirrors the interval.
    both, weights = np.stack([ordered, ordered[::-1]]), _resamples(len(ordered))
    means, squares = both @ weights, both**2 @ weights
    t = np.sort(means / np.sqrt(np.maximum(squares - means**2, 1e-12) / (len(ordered) - 1)), None)
    beyond = int(tail * len(t))
    return np.array([t[-1 - beyond], -t[beyond]])


@lru_cache(maxsize=16)
def _resamples(n: int) -> Array:
    """The weight of each group in each resample: (n, RESAMPLES)."""
    drawn = np.random.default_rng(n).integers(n, size=(n, RESAMPLES))
    cells = (drawn * RESAMPLES + np.arange(RESAMPLES)).ravel()
    return np.bincount(cells, minlength=n * RESAMPLES).reshape(n, RESAMPLES) / n
