"""Statistics of many variants that were run at once."""

from collections.abc import Callable

from claimtest.stats.estimates import Array, Estimate
from claimtest.stats.refits import Halves, values_of

Estimates = dict[str, Estimate]


def first_and_draws(
    summary: Callable[[Array], Estimates],
    variants: Array,
    *,
    drawn: bool,
    halves: Halves | None = None,
) -> tuple[Estimates, dict[str, list[float]]]:
    """The first variant's statistics and, if the variants are random draws, all their values.

    Otherwise the last variants are the refits on `halves`, whose spread the statistics carry.
    """
    first = summary(variants[0])
    if drawn:
        every = [first, *map(summary, variants[1:])]
        return first, {name: [each[name].value for each in every] for name in first}
    if halves is None or not halves.folds:
        return first, {}
    return halves.widen(first, [values_of(summary(v)) for v in variants[-len(halves.folds) :]]), {}
