"""Confidence intervals for estimates."""

import numpy as np
from scipy.special import expit, logit

from claimtest.spec.evidence import Statistic
from claimtest.stats.bootstrap import critical_value, critical_values
from claimtest.stats.estimates import Array, Estimate
from claimtest.stats.gaffke import nearest_to_end
from claimtest.stats.looks import ALPHA

__all__ = [
    "FEWEST",
    "bounds",
    "confidence",
    "critical_value",
    "interval",
    "reach_of_fit",
    "standard_error",
    "too_few",
]

FEWEST = {"groups": 5, "seeds": 3, "splits": 3}

_EDGE = 1e-12  # A value this near a limit differs from it only by rounding.
_SIDES = np.array([-1, 1])


def confidence(requirements: int, alpha: float = ALPHA) -> float:
    """The level at which any one of a claim's requirements may refute it (Bonferroni)."""
    return 1 - alpha / requirements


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
    low, high = (np.nan, np.nan) if unbounded else bounds(estimate, (1 - level) / 2)
    if not np.isfinite([low, high]).all():
        return Statistic(value=value, unit=unit, n=n)
    return Statistic(value=value, low=low, high=high, unit=unit, n=n)


def bounds(estimate: Estimate, tail: float, growth: float = 1) -> Array:
    """The low and the high, or NaN. `growth` foresees them on that many times the data."""
    value, n = estimate.value, estimate.n or 0
    if estimate.margins is not None or estimate.unit not in FEWEST:
        margins = np.array(estimate.margins or (0.0, 0.0))
        if growth != 1:
            now, then = (critical_value(size, tail, size - 1) for size in (n, n * growth))
            margins = margins * then / now / np.sqrt(growth)
        return value + _SIDES * margins
    least, most = (0, 1) if estimate.counted else estimate.limits or (-np.inf, np.inf)
    sides = np.hypot(_reach_of_groups(estimate, tail, growth), reach_of_fit(estimate, tail, growth))
    return (value + _SIDES * sides).clip(least, most)


def reach_of_fit(estimate: Estimate, tail: float, growth: float = 1) -> float:
    """How far the error of what was fitted reaches. One training group cannot show it.

    Refits cannot show how skewed the training groups are, so that is always allowed for.
    """
    if not estimate.refits:
        return 0.0
    if (estimate.fitted_on or 0) < 2 or not np.isfinite(estimate.refits).all():
        return np.nan
    n, spread = (estimate.fitted_on or 0) * growth, float(np.std(estimate.refits, ddof=1))
    return critical_value(n, tail, min(n, len(estimate.refits)) - 1) * spread / np.sqrt(growth)


def _reach_of_groups(estimate: Estimate, tail: float, growth: float) -> Array:
    """How far the choice of groups could have moved the value, down and up."""
    value, n, ends = estimate.value, (estimate.n or 0) * growth, estimate.ends
    if np.isnan(error := standard_error(estimate) / np.sqrt(growth)):
        return np.full(2, np.nan)
    reach = critical_value(n, tail, n - 1, estimate.skewness) * error
    if estimate.flat or _may_hide_events(estimate):
        if ends is None:
            return np.full(2, np.nan)
        # Without limits of its own it is a function of parts, and some of those may be unbounded.
        whole = estimate.counted or estimate.limits is not None
        return np.maximum(_reach_in_range(estimate, ends, n, tail), 0 if whole else reach)
    shown = critical_values(estimate.deviations, n, tail, resample=growth == 1) * error
    if estimate.limits is None:
        return np.maximum(shown, reach)
    return np.maximum(
        shown, np.abs(np.subtract(_within_limits(value, reach, *estimate.limits), value))
    )


def _reach_in_range(estimate: Estimate, ends: tuple[float, float], n: float, tail: float) -> Array:
    room = np.abs(np.subtract(ends, estimate.value))
    # As many groups as this could differ in any way, and yet none of them have been drawn.
    unseen = (1 - tail ** (1 / n)) * room
    if estimate.flat:
        return unseen
    outward = np.outer(_SIDES, estimate.deviations)
    # The pseudo-value of a large group can lie outside the range.
    room = np.maximum(room, outward.max(axis=1))
    nearest = [nearest_to_end(end - own, n, tail) for end, own in zip(room, outward, strict=True)]
    return np.maximum(unseen, room - nearest)


def _may_hide_events(estimate: Estimate) -> bool:
    """Whether groups not yet seen could lie at the ends of a known range."""
    if estimate.ends is None:
        return False
    if estimate.counted or estimate.averaged or estimate.room is not None:
        return True
    least, most = estimate.ends
    return not _EDGE < (estimate.value - least) / (most - least) < 1 - _EDGE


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
