"""Which wording, answer pair and orders each group of a generated set gets."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations
from typing import TypeVar

T = TypeVar("T")

WORDINGS = 4


@dataclass(frozen=True)
class Plan:
    """The choices shared by all rows of a group. The defaults are the paper's."""

    group: int
    pair: int = 0
    wording: int = 0
    roles_swapped: bool = False
    competitor_first: bool = False
    notes_first: bool = False


def ordered(first: T, second: T, *, swap: bool) -> tuple[T, T]:
    return (second, first) if swap else (first, second)


@cache
def balanced_plans(count: int, pairs: int) -> tuple[Plan, ...]:
    """Plans in which every prefix, not just the whole, is close to balanced.

    Each run of `pairs` groups uses every pair once, matched to the settings it has met least.
    """
    met: Counter[tuple[int, str, int]] = Counter()
    plans: list[Plan] = []
    for start in range(0, count, pairs):
        block = [_orthogonal(group) for group in range(start, start + pairs)]
        cost = [[_repeats(plan, pair, met) for pair in range(pairs)] for plan in block]
        for plan, pair in zip(block, _cheapest(cost), strict=True):
            plans.append(replace(plan, pair=pair))
            met.update((pair, name, getattr(plan, name)) for name in _WEIGHTS)
    return tuple(plans[:count])


# A pair's roles matter most: unswapped, lead minus competitor is one fixed direction.
_WEIGHTS = {"roles_swapped": 4, "competitor_first": 2, "notes_first": 1, "wording": 2}


def _orthogonal(group: int) -> Plan:
    """Any two settings cross evenly in each run of 8 groups, and all four in each run of 32."""
    a, b, c, d, e = (bool(group >> place & 1) for place in range(5))
    return Plan(
        group,
        wording=group % WORDINGS,
        competitor_first=a ^ c,
        notes_first=b ^ c ^ d,
        roles_swapped=a ^ b ^ c ^ e,
    )


def _repeats(plan: Plan, pair: int, met: Counter[tuple[int, str, int]]) -> int:
    return sum(weight * met[pair, name, getattr(plan, name)] for name, weight in _WEIGHTS.items())


def _cheapest(cost: list[list[int]]) -> tuple[int, ...]:
    """The assignment of columns to rows with the least total cost; ties go to the earliest."""
    return min(
        permutations(range(len(cost))),
        key=lambda columns: sum(row[column] for row, column in zip(cost, columns, strict=True)),
    )
