"""Statistics of a measure's rows and of its map, made when a claim names them.

rows above V, rows below V       the share of rows whose own effect lies there
units above V, units below V     how many of the map's cells do
value of U                       one cell's mean
rank of U, rank of U from below  its place among the cells: 1 is the highest, or the lowest
"""

import re
from collections.abc import Iterable

import numpy as np

from claimtest.errors import ClaimtestError
from claimtest.measures.base import Result
from claimtest.stats import rankings
from claimtest.stats.estimates import Estimate, mean, share, undefined

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?"
_FORM = re.compile(
    rf"(?:(rows|units) (above|below) ({_NUMBER})|(value|rank) of (\S+)( from below)?)(?= |$)"
)


def named_in(names: Iterable[str]) -> dict[str, re.Match[str]]:
    """Those that `names` start with. `sweep` and `against` add more words."""
    found = filter(None, map(_FORM.match, names))
    return {match[0]: match for match in found if not (match[4] == "value" and match[6])}


def needs_a_map(name: str) -> bool:
    return not name.startswith("rows")


def cells_in(names: Iterable[str]) -> list[str]:
    return [match[5] for match in named_in(names).values() if match[5]]


def senses(names: Iterable[str]) -> dict[str, float]:
    """As `Result.senses`."""
    return {
        name: -1 if match[2] == "below" or (match[4] == "rank" and not match[6]) else 1
        for name, match in named_in(names).items()
    }


def selected(result: Result, names: Iterable[str], level: float) -> dict[str, Estimate]:
    return {name: _one(result, match, level) for name, match in named_in(names).items()}


def _one(result: Result, match: re.Match[str], level: float) -> Estimate:
    counted, side, bound, asked, cell, from_below = match.groups()
    if not result.rows or (counted != "rows" and not result.map):
        reasons = (each.undefined for each in result.statistics.values())
        lacks = "no value for each row" if counted == "rows" else "no map in this run"
        return undefined(next(reasons, None) or f"the measure has {lacks}")
    groups, sign = result.rows["group"], -1 if side == "below" or from_below else 1
    if counted == "rows":
        effects = next(own for name, own in result.rows.items() if name not in ("prompt", "group"))
        return share(sign * effects > sign * float(bound), groups)
    cells = sign * np.array([*result.map.values()])
    if counted:
        return rankings.count_above(cells, sign * float(bound), groups, level)
    require_cells([cell], [*result.map])
    if asked == "value":
        return mean(result.map[cell], groups)
    return rankings.rank(cells, [*result.map].index(cell), groups, level)


def require_cells(names: Iterable[str], cells: list[str]) -> None:
    for name in names:
        if name not in cells:
            raise ClaimtestError(f'the map has no "{name}"; it runs from {cells[0]} to {cells[-1]}')
