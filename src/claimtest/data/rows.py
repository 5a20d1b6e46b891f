"""Rows that are given as values: in a claim, from Python, or by a file's library."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt

from claimtest.data.cells import as_text, plain
from claimtest.data.records import Records, named_cell
from claimtest.data.source import Request
from claimtest.data.table import Table
from claimtest.data.tabular import Tabular

Pairs = Iterable[tuple[str, object]]
"""A row's keys and values. A dictionary would hide a repeated key."""


class Rows(Tabular):
    """Prompts written in the claim itself."""

    kind = "rows"

    rows: Annotated[list[dict[str, Any]], Field(min_length=1)]
    """A mapping for each row, all with the same keys."""
    spelled: dict[str, list[NonNegativeInt]] = Field(default_factory=dict)
    """For the text of a prompt, the token ids that it stands for."""

    def load(self, request: Request) -> Table:
        return replace(super().load(request), spelled=self.spelled)

    def records(self, prompt_names: Collection[str], request: Request) -> Records:
        return records_of(Path(self.kind), (row.items() for row in self.rows), prompt_names)


def records_of(path: Path, rows: Iterable[Pairs], prompt_names: Collection[str]) -> Records:
    """Rows of values as text, numbered from 1. Blank rows are passed over, as in a CSV file."""
    records = Records(path, unit="row")
    for number, pairs in enumerate(rows, 1):
        try:
            fields = [named_cell(key, _scalar_as_text(value), prompt_names) for key, value in pairs]
        except (ValueError, RecursionError) as error:
            records.flag(number, str(error))
            continue
        if any(cell.strip() for _, cell in fields):
            records.add_fields(number, fields)
    return records


def _scalar_as_text(value: object) -> object:
    return found if isinstance(found := plain(value), list | dict) else as_text(found)
