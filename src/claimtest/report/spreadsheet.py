"""CSV: evidence with a line for each row and statistic, or values with a line for each prompt."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from io import StringIO

from claimtest.report.readings import Reading, readings
from claimtest.spec.evidence import Evidence, Row
from claimtest.stats.estimates import Array

COLUMNS = (
    *("claim", "model", "audit", "verdict", "baseline_change"),
    *("statistic", "value", "low", "high", "level", "unit", "n", "decisive", "required"),
    *("published", "reason", "statement", "source", "standing", "scale", "random_weights"),
    *("data", "revision", "seed", "claim_digest", "data_digest", "model_digest", "command"),
    *("looks", "size", "settle"),
)


def render(evidence: Evidence) -> str:
    return _written([COLUMNS, *(line for row in evidence.results for line in _lines(row))])


def of_columns(columns: Mapping[str, Array]) -> str:
    return _written([columns, *zip(*(each.tolist() for each in columns.values()), strict=True)])


def _lines(row: Row) -> Iterator[list[object]]:
    shared = _about(row)
    # A row with no statistics, such as an error, still gets its line.
    for measured in [_measured(reading) for reading in readings(row)] or [{}]:
        yield list(map((shared | measured).get, COLUMNS))


def _about(row: Row) -> dict[str, object]:
    fields = dict(row.provenance) | dict(row)
    return {name: fields[name] for name in COLUMNS if name in fields} | {"published": ""}


def _measured(reading: Reading) -> dict[str, object]:
    return dict(reading.statistic) | {
        "statistic": reading.name,
        "decisive": reading.decisive,
        "required": reading.required,
        "published": "; ".join(f"{model}={value}" for model, value in reading.published.items()),
    }


def _written(lines: Iterable[Iterable[object]]) -> str:
    """Puts an apostrophe before text that a spreadsheet would run. Numbers are left alone."""
    output = StringIO()
    inert = ([f"'{cell}" if _is_formula(cell) else cell for cell in line] for line in lines)
    csv.writer(output).writerows(inert)
    return output.getvalue()


def _is_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
