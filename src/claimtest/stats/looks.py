"""The looks that a run may take at a growing sample, and the error that each may spend."""

from typing import NamedTuple

ALPHA = 0.05
"""The two-sided error of a whole run."""
FIRST = {"groups": 16, "passages": 16, "seeds": 3}


class Look(NamedTuple):
    size: int
    alpha: float = ALPHA
    early: bool = False
    """Whether another look could follow."""


def looks(first: int, cap: int) -> list[Look]:
    """From `first`, doubling up to `cap`. Half of the error goes to the last look."""
    sizes = [first * 2**step for step in range(cap.bit_length()) if first * 2**step < cap]
    early = [Look(size, ALPHA / 2 / len(sizes), early=True) for size in sizes]
    return [*early, Look(cap, ALPHA / 2 if early else ALPHA)]
