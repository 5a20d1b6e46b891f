"""Whether two runs gave the same evidence."""

from collections.abc import Iterable, Iterator
from math import isclose

from claimtest.spec.evidence import Row

ON_ANOTHER_DEVICE = 1e-3
"""The tolerance. Torch picks other kernels there, which round differently."""


def disagreements(expected: Iterable[Row], found: Iterable[Row], tolerance: float = 0) -> list[str]:
    """Rows that are missing, are errors, or differ in their verdict or a number."""
    by_key = {row.key: row for row in found}
    return [
        f"{' '.join(row.key).strip()}: {difference}"
        for row in expected
        for difference in _differences(row, by_key.get(row.key), tolerance)
    ]


def _differences(old: Row, new: Row | None, tolerance: float) -> Iterator[str]:
    if new is None:
        yield "missing"
    elif new.verdict != old.verdict or new.verdict == "error":
        yield f"was {old.verdict}; now {new.verdict}: {new.reason}"
    else:
        for name, statistic in old.statistics.items():
            for part in ("value", "low", "high"):
                a, b = getattr(statistic, part), getattr(new.statistics[name], part)
                if a != b and (None in (a, b) or not _close(a, b, tolerance)):
                    yield f"the {part} of {name} was {a}; now {b}"


def _close(a: float, b: float, tolerance: float) -> bool:
    return isclose(a, b, rel_tol=tolerance, abs_tol=tolerance)


def report(title: str, problems: list[str]) -> bool:
    print(
        f"{title}: {'FAILED' if problems else 'the same evidence'}",
        *problems,
        sep="\n  ",
        flush=True,
    )
    return not problems
