"""The words and numbers that every rendering shares."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from claimtest.spec.evidence import AuditVerdict, ClaimVerdict, Row, Statistic, Verdict
from claimtest.spec.requirement import Requirement

DIGITS = 4
BYTES = {"kB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12}
SMOKE_TEST = "smoke test on random weights, not evidence"
UNSETTLED = ("inconclusive", "undecided", "error")
VERDICTS: tuple[Verdict, ...] = tuple(
    dict.fromkeys(get_args(ClaimVerdict) + get_args(AuditVerdict))
)


def number(value: float | None, digits: int = DIGITS) -> str:
    """`digits` significant digits, but a count such as 256000 in full."""
    if value is None:
        return "n/a"
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"


def digits_to_tell_apart(statistic: Statistic, threshold: Requirement) -> int:
    """Enough digits that 1.25001 does not read as 1.25 beside a threshold of 1.25."""
    values = [v for v in (statistic.value, statistic.low, statistic.high) if v is not None]
    pairs = [(v, end) for v in values for end in threshold.bounds]
    for digits in range(DIGITS, 17):
        if all(v == end or number(v, digits) != number(end, digits) for v, end in pairs):
            return digits
    return 17


def requirements(thresholds: Mapping[str, Requirement]) -> str:
    return ", ".join(f"{name} {threshold}" for name, threshold in thresholds.items()) or "none"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def in_bytes(size: int) -> str:
    unit = next((unit for unit in reversed(BYTES) if size >= BYTES[unit]), "kB")
    return f"{size / BYTES[unit]:.1f} {unit}"


def listed(items: Iterable[str]) -> str:
    """Each item once, as in a sentence: a, b and c."""
    *first, last = list(dict.fromkeys(items)) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def tally(rows: Iterable[Row]) -> str:
    counts = Counter(row.verdict for row in rows)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def setting(row: Row) -> str:
    """What a verdict can speak for."""
    return f"{SMOKE_TEST if row.random_weights else row.standing}, {row.scale} scale"


def looks(row: Row) -> str:
    """How much a run that could choose has read."""
    return row.size and (f"{counted(row.looks, 'look')}, to " * (row.scale == "auto") + row.size)


def one_line(text: str) -> str:
    """Collapse white space, and replace what a terminal or typesetter would act on."""
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in line)
