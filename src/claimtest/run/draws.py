"""The values that an `outranks` audit ranks a claim among. Identical variants are one draw."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import isclose, isfinite

from claimtest.measures.base import Result
from claimtest.progress import track
from claimtest.run.measuring import Bench
from claimtest.run.setup import Setup

LARGEST_COUNT = 100_000


def drawn(bench: Bench, setup: Setup, first: Result, name: str, count: int) -> list[float]:
    """The statistic `name` in each different variant. `first` is the result of draw 0."""
    if name in first.draws:
        return distinct(first.draws, name, random=True)
    results = [first, *(bench.measure(setup, draw) for draw in track(range(1, count), "draws"))]
    values = {each: [one.statistics[each].value for one in results] for each in first.statistics}
    return distinct(values, name, random=first.random or setup.untrained)


def distinct(values: Mapping[str, Sequence[float]], name: str, *, random: bool) -> list[float]:
    """`values[name]`, without the draws that repeat an earlier variant.

    Different variants often tie in a count or a share, but not to the last digit of anything
    finer. If the measure made no `random` choice, equal values can only be the same variant.
    """
    varying = [own for own in values.values() if len({*map(repr, own)}) > 1]
    kept: dict[object, float] = {}
    for draw, found in enumerate(zip(values[name], *varying, strict=False)):
        may_tie = random and all(map(_is_a_ratio, found))
        kept.setdefault(draw if may_tie else repr(found), found[0])
    return list(kept.values())


def _is_a_ratio(value: float) -> bool:
    """Whether it is one count over another."""
    if not isfinite(value):
        return True
    ratio = Fraction(value).limit_denominator(LARGEST_COUNT)
    return isclose(ratio, value, rel_tol=1e-14, abs_tol=1e-14)
