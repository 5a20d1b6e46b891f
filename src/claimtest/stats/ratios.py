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
