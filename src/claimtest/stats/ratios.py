"""One estimate over another, unless the second may be zero."""

from dataclasses import replace

import numpy as np

from claimtest.stats.estimates import Estimate, combine
from claimtest.stats.intervals import interval


def ratio(top: Estimate, bottom: Estimate, divisor: str, instead: str = "") -> Estimate:
    """Near zero a ratio can be anything, so it keeps its value but decides nothing.

    `divisor` says what `bottom` is, and `instead` what to do.
    """
    found, bounds = combine(np.divide, top, bottom), interval(bottom)
    low, high = (bottom.value if end is None else end for end in (bounds.low, bounds.high))
    if found.undefined or not low <= 0 <= high:
        return found
    size = f"{bottom.value:.3g}" + (f", between {low:.3g} and {high:.3g}" if low < high else "")
    reason = f"it divides by {divisor}, which may be zero ({size}). {instead}"
    return replace(found, undefined=reason.strip())


def margin(share: float, top: Estimate, bottom: Estimate, none: float) -> Estimate:
    """By how much `top` falls short of `share` of `bottom`, both measured from `none`."""
    sign = 1.0 if bottom.value >= none else -1.0
    return combine(lambda a, b: sign * (share * (a - none) - (b - none)), bottom, top)


def share_kept(top: Estimate, bottom: Estimate, none: float, level: float) -> Estimate:
    """`top` over `bottom`, both measured from `none`, with bounds that hold at `level` only.

    The bounds are the shares at which `margin` is just decided (Fieller's method), so they agree
    with a verdict on that margin.
    """
    from scipy.optimize import brentq

    ours, theirs = (combine(lambda value: value - none, each) for each in (top, bottom))
    found = ratio(ours, theirs, "the claim's effect")
    if found.undefined or not found.without or not np.isfinite(found.value):
        return found

    def reach(side: int) -> float:
        def clear(step: float) -> float:
            bounds = interval(margin(found.value + side * step, top, bottom, none), level)
            bound = bounds.low if side > 0 else bounds.high
            return -1.0 if bound is None else side * bound

        ends = (step for step in (0.25, 4.0, 64.0) if clear(step) > 0)
        return brentq(clear, 0, end, rtol=1e-3) if (end := next(ends, 0)) else np.nan

    return replace(found, margins=(reach(-1), reach(1)))
