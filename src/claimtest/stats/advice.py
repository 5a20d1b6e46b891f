"""What would settle an inconclusive statistic: in words, and as an amount of data."""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil, isfinite

from claimtest.stats.estimates import Estimate
from claimtest.stats.intervals import FEWEST, bounds, reach_of_fit, too_few

Needed = tuple[int, int, str]
"""How many there are, about how many it takes, and of what."""

MOST_GROWTH = 100
"""A value that would take more than this many times the data is as good as on its threshold."""


def for_no_interval(estimate: Estimate) -> tuple[str, Needed | None]:
    """Why there is none. The words follow "but"."""
    n, unit = estimate.n or 0, estimate.unit
    if too_few(estimate):
        has = f"{n} {unit.removesuffix('s') if n == 1 else unit}"
        return f"it has only {has}, and an interval takes {FEWEST[unit]}", (n, FEWEST[unit], unit)
    if vital := [name for name, value in estimate.without.items() if not isfinite(value)]:
        lacks = f'it cannot be computed without the {unit.removesuffix("s")} "{min(vital)}"'
        return f"{lacks}, so it has no interval. Add {unit}", (n, 2 * n, unit)
    if estimate.refits and (estimate.fitted_on or 0) < 2:
        lacks = "it was fitted on one training group, which cannot show the error of the fit"
        return f"{lacks}. Add training groups", (n, 2 * n, unit)
    if not all(map(isfinite, estimate.refits)):
        lacks = "it cannot be fitted on half of its training groups, so the fit's error is unknown"
        return f"{lacks}. Add training groups", (n, 2 * n, unit)
    if estimate.flat:
        return (
            f"all {n} {unit} agree exactly, which does not show how far another could differ. "
            "Measure a share, whose range is known, or add data that vary"
        ), None
    return f"its {unit} give it no interval", None


def for_wide_interval(
    estimate: Estimate, tail: float, decides: Callable[[float, float], bool]
) -> tuple[str, Needed | None]:
    """How much data would give bounds that decide, if the value and its spread stayed the same."""
    n, unit, value = estimate.n or 0, estimate.unit, estimate.value
    if unit == "splits":
        return "the splits share their groups, so add groups as well as splits", None
    sizes = range(n + 1, MOST_GROWTH * n + 1)
    place = bisect_left(sizes, True, key=lambda size: decides(*bounds(estimate, tail, size / n)))
    if place == len(sizes):
        close = f"the value is so near the threshold that even {sizes[-1]:,} {unit}"
        return f"{close} would not tell them apart", None
    size, fit = sizes[place], reach_of_fit(estimate, tail)
    words = f"about {size:,} {unit} would settle it"
    if not decides(value - fit, value + fit):
        training = ceil((estimate.fitted_on or 0) * size / n)
        words += f", if the fit's {estimate.fitted_on} training groups grow to {training:,} too"
    return words, (n, size, unit)
