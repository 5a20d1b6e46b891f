"""Confidence intervals for estimates."""

import numpy as np
from scipy.special import betaincinv, expit, logit, stdtrit

from claimtest.spec.evidence import Statistic
from claimtest.stats.estimates import Estimate

FEWEST = {"groups": 5, "seeds": 3, "splits": 3}

# Student's t assumes symmetry, and a few groups cannot show their own skew, so every interval
# allows for this much, either way. Exponential groups have 2, and more if their sizes differ.
SKEWNESS = 2.5

_EDGE = 1e-12  # A value this near a limit differs from it only by rounding.


def confidence(requirements: int) -> float:
    """95%, shared among a claim's requirements (Bonferroni)."""
    return 1 - 0.05 / requirements


def too_few(estimate: Estimate) -> bool:
    return (estimate.n or 0) < FEWEST.get(estimate.unit, 0)


def standard_error(estimate: Estimate) -> float:
    """The jackknife's. For a mean of equal groups it is the usual s / sqrt(n)."""
    omitted = np.array(list(estimate.without.values()))
    if not np.isfinite(omitted).all():
        return np.nan
    return float(np.sqrt((len(omitted) - 1) * omitted.var()))


def interval(estimate: Estimate, level: float = 0.95) -> Statistic:
    value, unit, n = estimate.value, estimate.unit, estimate.n
    if not np.isfinite(value):
        return Statistic(value=None, unit=unit, n=n)
    unbounded = too_few(estimate) or estimate.undefined
    low, high = (np.nan, np.nan) if unbounded else _bounds(estimate, (1 - level) / 2)
    if not np.isfinite([low, high]).all():
        return Statistic(value=value, unit=unit, n=n)
    return Statistic(value=value, low=low, high=high, unit=unit, n=n)


def _bounds(estimate: Estimate, tail: float) -> tuple[float, float]:
    value, n = estimate.value, estimate.n or 0
    if estimate.margins is not None or estimate.unit not in FEWEST:
        below, above = estimate.margins or (0.0, 0.0)
        return value - below, value + above
    fit = reach_of_fit(estimate, tail)
    reach = critical_value(n, tail, n - 1) * standard_error(estimate)
    # As many groups as this could differ in any way, and yet none of them have been drawn.
    unseen, ends = 1 - tail ** (1 / n), estimate.ends
    if estimate.counted:
        sides = np.abs(np.subtract(_clopper_pearson(value, n, estimate, tail), value))
    elif estimate.flat or estimate.room is not None or _at_a_limit(estimate):
        if ends is None:
            return np.nan, np.nan
        sides = np.maximum(reach, unseen * np.abs(np.subtract(ends, value)))
    elif estimate.limits is None:
        sides = np.array([reach, reach])
    else:
        sides = np.abs(np.subtract(_within_limits(value, reach, *estimate.limits), value))
    least, most = (0, 1) if estimate.counted else estimate.limits or (-np.inf, np.inf)
    low, high = (value + np.hypot(sides, fit) * [-1, 1]).clip(least, most)
    return low, high


def _at_a_limit(estimate: Estimate) -> bool:
    if estimate.ends is None:
        return False
    least, most = estimate.ends
    return not _EDGE < (estimate.value - least) / (most - least) < 1 - _EDGE


def reach_of_fit(estimate: Estimate, tail: float) -> float:
    """How far the error of what was fitted reaches. One training group cannot show it."""
    if not estimate.refits:
        return 0.0
    if (n := estimate.fitted_on or 0) < 2 or not np.isfinite(estimate.refits).all():
        return np.nan
    degrees = min(n, len(estimate.refits)) - 1
    return critical_value(n, tail, degrees) * float(np.std(estimate.refits, ddof=1))


def critical_value(n: int, tail: float, degrees: int) -> float:
    """Student's t, plus the Cornish-Fisher term for the mean of skewed groups."""
    t = stdtrit(degrees, 1 - tail)
    return t + SKEWNESS * (2 * t**2 + 1) / (6 * np.sqrt(n))


def _within_limits(value: float, reach: float, least: float, most: float) -> tuple[float, float]:
    """Errors shrink near a limit, so the interval is made where the limits are infinitely far:
    on the logit scale, which for a correlation is Fisher's z, or on the log of the shortfall.
    """
    if np.isinf(least):
        if value >= most:
            return value - reach, value
        step = reach / (most - value)
        factor = 1 + step + step**2 / 2  # The whole of exp(step) can be astronomical.
        return most - (most - value) * factor, most - (most - value) / factor
    width = most - least
    place = (value - least) / width
    step = reach / (width * place * (1 - place))
    low, high = least + width * expit(logit(place) + np.array([-step, step]))
    return low, high


def _clopper_pearson(rate: float, n: float, estimate: Estimate, tail: float) -> tuple[float, float]:
    """Each group counts as one trial, as if its rows all agreed: the least they can tell."""
    if (error := standard_error(estimate)) > 0:
        # A few large groups among small ones are worth fewer trials than their number.
        n = min(n, rate * (1 - rate) / error**2 * n / (n - 1))
    hits = rate * n
    low = betaincinv(hits, n - hits + 1, tail) if rate > 0 else 0.0
    high = betaincinv(hits + 1, n - hits, 1 - tail) if rate < 1 else 1.0
    return float(low), float(high)
