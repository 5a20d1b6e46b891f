"""A user's own rows, wherever they are kept: their options and their checks."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar, Literal

from pydantic import Field

from claimtest.data.cells import holds_messages, messages_in
from claimtest.data.records import PROMPT_NAMES, Records, column_name
from claimtest.data.source import DataSource, Request
from claimtest.data.table import Table, alike
from claimtest.errors import DataError, FileError, unknown
from claimtest.spec.chat import ChatSetting
from claimtest.spec.fields import Text

SPLITS = ("train", "test")


class Tabular(DataSource):
    """Rows under a header. A subclass says where they come from."""

    kind: ClassVar[str]
    """The key under `data` that holds or names the rows."""

    columns: dict[Text, Text] = Field(default_factory=dict)
    """For a column that measures ask for, such as `prompt`, its name in the data."""
    group: Text | None = None
    """The column that marks rows that are not independent. By default, `group`."""
    split: Text | None = None
    """The column of `train` and `test`. By default, `split`."""
    chat: ChatSetting = False
    """Whether prompts go inside the model's chat template; or its `system` prompt and `options`."""
    sample: Literal["all", "auto"] = "all"
    """`auto` lets `--scale=auto` read only as many of the groups as it takes to decide."""

    @property
    def sampled(self) -> bool:
        return self.sample == "auto"

    @abstractmethod
    def records(self, prompt_names: Collection[str], request: Request) -> Records:
        """The rows as they are, given the names that their prompt column may have."""

    def keeps_padding(self, column: str) -> bool:
        """Labels lose their padding. A prompt keeps its own, which changes its tokens."""
        return column == "prompt"

    def load(self, request: Request) -> Table:
        renamed = {column_name(ours): column_name(its) for ours, its in self.columns.items()}
        prompt_names = [renamed["prompt"]] if "prompt" in renamed else PROMPT_NAMES
        records = self.records(prompt_names, request)
        present = (name for name in prompt_names if name in records.header)
        renamed["prompt"] = next(present, prompt_names[0])
        sources = self._sources(records, renamed)
        rows = {line: self._row(cells, sources) for line, cells in records.rows.items()}
        _check_cells(records, rows)
        _check_leaks(records, rows)
        if not rows and not records.problems:
            cause = "the file has no rows" if self.kind == "file" else "every row is empty"
            records.flag(records.header_line, cause)
        if records.problems:
            error = FileError(records.problems)
            # With no file to point at, the caller has to say where the data stand.
            raise error if self.kind == "file" else DataError(str(error))
        origins = [records.place(line) for line in rows]
        return Table.of(records.path.name, rows.values(), origins=origins, chat=self.chat)

    def _sources(self, records: Records, renamed: Mapping[str, str]) -> dict[str, str]:
        """For each column of the table, the one of the records that fills it."""
        copied = {"group": self.group, "split": self.split}
        asked = {**renamed, **{ours: column_name(its) for ours, its in copied.items() if its}}
        for ours, its in asked.items():
            if records.header and its not in records.header:
                fix = ""
                if ours == its:
                    example = f"{self.kind}: ..., columns: {{{ours}: NAME}}"
                    fix = f'; or rename one with "data: {{{example}}}"'
                elif ours in records.header and ours in renamed:
                    fix = f'; the file\'s name comes second, as in "columns: {{{its}: {ours}}}"'
                records.flag(records.header_line, unknown("column", its, records.header) + fix)
        kept = {
            f"original {name}" if asked.get(name, name) != name else name: name
            for name in records.header
            if name not in renamed.values()
        }
        return kept | {ours: its for ours, its in asked.items() if its in records.header}

    def _row(self, cells: Mapping[str, str], sources: Mapping[str, str]) -> dict[str, str]:
        row = {
            ours: cells[its] if self.keeps_padding(ours) else cells[its].strip()
            for ours, its in sources.items()
        }
        if "split" in row:
            row["split"] = row["split"].lower()
        return row


def _check_cells(records: Records, rows: Mapping[int, Mapping[str, str]]) -> None:
    for line, row in rows.items():
        for column in ("prompt", "group"):
            if column in row and not row[column].strip():
                records.flag(line, f"the {column} is empty")
        if holds_messages(row.get("prompt", "")):
            try:
                messages_in(row["prompt"])
            except ValueError as error:
                records.flag(line, f"the prompt {error}")
        if "split" in row and row["split"] not in SPLITS:
            records.flag(line, unknown("split", row["split"], SPLITS))


def _check_leaks(records: Records, rows: Mapping[int, Mapping[str, str]]) -> None:
    """Folds are drawn by group, so a prompt held to one group and side is never on both."""
    if rows and "group" not in (one := next(iter(rows.values()))) and "prompt" in one:
        twins = zip(rows.items(), alike(row["prompt"] for row in rows.values()), strict=True)
        rows = {line: {**row, "prompt": twin} for (line, row), twin in twins}
    for unit, holder in (("prompt", "group"), ("prompt", "split"), ("group", "split")):
        first: dict[str, int] = {}
        for line, row in rows.items():
            if not row.get(unit) or not row.get(holder):
                continue
            earlier = first.setdefault(row[unit], line)
            if rows[earlier][holder] != row[holder]:
                loosely = "" if "group" in row else " (case, spacing and punctuation aside)"
                records.flag(
                    line,
                    f'this {unit}{loosely} is in {holder} "{row[holder]}" here and in '
                    f'"{rows[earlier][holder]}" on {records.unit} {earlier}; '
                    f"keep it in one {holder}, or it will be both trained and tested on"
                    + (". If the two do differ, add a group column" if loosely else ""),
                )
