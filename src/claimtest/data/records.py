"""Turns a CSV, TSV or JSONL file, or a sheet's cells, into records that know their line."""

import csv
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Literal

from claimtest.data.cells import as_text, holds_messages
from claimtest.errors import DataError, FileError, Problem, shown

MAX_MEGABYTES = 50
HEADER_WITHIN = 10
PROMPT_NAMES = ("prompt", "text")

Early = tuple[str, int, list[str]]
"""A row that may be the header: its delimiter, line and cells."""


class RowProblem(Problem):
    """A mistake in data that have rows but no lines."""

    def __str__(self) -> str:
        return f"{shown(self.path)}, row {self.line}: {self.cause}"


@dataclass
class Records:
    """A file's rows by starting line, all with the keys in `header`, and its mistakes so far."""

    path: Path
    header: list[str] = field(default_factory=list)
    header_line: int = 1
    rows: dict[int, dict[str, str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    unit: Literal["line", "row"] = "line"
    """What the numbers count."""

    def place(self, line: int) -> str:
        return f"{self._shown}:{line}" if self.unit == "line" else f"{self._shown}, row {line}"

    @cached_property
    def _shown(self) -> str:
        return shown(self.path)

    def flag(self, line: int, cause: str) -> None:
        kind = Problem if self.unit == "line" else RowProblem
        self.problems.append(kind(self.path, line, cause))

    def add_fields(self, line: int, fields: list[tuple[str, str]]) -> None:
        """A row that names its own columns. The first sets the header."""
        self.flag_repeats(line, (name for name, _ in fields))
        row = dict(fields)
        if not self.header:
            self.header, self.header_line = list(row), line
        if odd := ", ".join(sorted(row.keys() ^ set(self.header))):
            self.flag(line, f"the keys differ from those on {self.unit} {self.header_line}: {odd}")
        else:
            self.rows[line] = row

    def flag_repeats(self, line: int, names: Iterable[str]) -> None:
        for name, count in Counter(names).items():
            if name and count > 1:
                self.flag(line, f'column "{name}" appears {count} times')


def column_name(header: str) -> str:
    return " ".join(header.lower().split())


def read_text(path: Path) -> str:
    """The file's text, with every kind of line end as a newline."""
    try:
        require_size(path, path.stat().st_size)
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise refusal(path, 1, f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise refusal(path, line, "this is not UTF-8 text; save the file as UTF-8") from error


def require_size(path: Path, size: int, *, expanded: bool = False) -> None:
    if size > MAX_MEGABYTES * 10**6:
        what = "what the file expands to" if expanded else "the file"
        raise refusal(path, 1, f"{what} is over the limit of {MAX_MEGABYTES} MB")


def refusal(path: Path, line: int, cause: str) -> FileError:
    return FileError([Problem(path, line, cause)])


def read_delimited(path: Path, prompt_names: Collection[str], *, delimiters: str) -> Records:
    """Read a table whose header is the row that holds one of `prompt_names`."""
    text = read_text(path)
    if declared := re.match(r'"?sep=([,;|\t])"?[,;\t]*\n', text, re.IGNORECASE):
        delimiters, text = declared[1], text[declared.end() - 1 :]
    records = Records(path)
    early = [
        (delimiter, line, cells)
        for delimiter in delimiters
        for line, cells in islice(_rows(Records(path), text, delimiter), HEADER_WITHIN)
    ]
    if not early:
        raise refusal(path, 1, "the file has no header and no readable rows")
    delimiter, records.header_line, cells = _find_header(early, prompt_names)
    above = text.split("\n", records.header_line)[records.header_line - 2]
    spaced = not above.strip(f" {delimiter}")
    return _under_header(records, cells, _rows(records, text, delimiter), spaced, prompt_names)


def read_grid(
    records: Records, rows: Mapping[int, list[str]], prompt_names: Collection[str]
) -> Records:
    """The same for cells that are already apart: the rows that are not blank, by number."""
    if not rows:
        raise DataError(f"{shown(records.path)} has no rows")
    early = [("", number, cells) for number, cells in islice(rows.items(), HEADER_WITHIN)]
    _, records.header_line, cells = _find_header(early, prompt_names)
    spaced = records.header_line - 1 not in rows
    return _under_header(records, cells, rows.items(), spaced, prompt_names)


def _under_header(
    records: Records,
    cells: list[str],
    rows: Iterable[tuple[int, list[str]]],
    spaced: bool,
    prompt_names: Collection[str],
) -> Records:
    names = [column_name(cell) for cell in cells]
    while not names[-1]:
        names.pop()
    records.header = [name or f"column {place}" for place, name in enumerate(names, 1)]
    records.flag_repeats(records.header_line, records.header)
    for line, row in rows:
        if line > records.header_line:
            _add_row(records, line, row)
        elif line < records.header_line and not _is_a_title(row, len(names), spaced):
            where = f"{records.unit} {records.header_line}"
            records.flag(line, f"this row is above the header, on {where}")
    _flag_padded_prompts(records, cells, prompt_names)
    _flag_missing_header(records, prompt_names)
    return records


def _is_a_title(row: list[str], width: int, spaced: bool) -> bool:
    """Whether a row above the header is no data. `spaced`: a blank line precedes the header."""
    if width == 1:  # In a list of words, one may well be "text".
        return _filled(row) == 1 and (spaced or len("".join(row).split()) > 1)
    return _filled(row) == 1 or not _filled(row[width - 1 :])


def _flag_padded_prompts(records: Records, header: list[str], names: Collection[str]) -> None:
    """Under a padded header, a prompt's leading space may be layout or text; the tokens differ."""
    padded = {column_name(cell) for cell in header if cell.startswith(" ")}.intersection(names)
    for line, row in records.rows.items():
        if any(row[name].startswith(" ") for name in padded):
            records.flag(
                line,
                "the prompt and its header both start with a space; remove the spaces after "
                "the delimiters, or only the header's if the space belongs to the prompt",
            )


def _flag_missing_header(records: Records, names: Collection[str]) -> None:
    """Where a column's label happens to be `text`, a row of data looks like the header."""
    named = [name for name in records.header if not name.startswith("column ")]
    words = max((len(name.split()) for name in named), default=1)
    for name in [name for name in names if name in records.header][:1]:
        cells = [column_name(row[name]) for row in records.rows.values()]
        again = cells.count(name)
        recurs = again > (words == 1) and 20 * again > len(cells)
        if recurs or (words > 3 and 4 * len(set(cells)) <= len(cells) > 0):
            records.flag(
                records.header_line,
                f'"{name}" would name the prompts\' column here, but that column holds labels, so '
                "this looks like a row of data; add a header, or name the prompts' column with "
                '"columns: {prompt: NAME}"',
            )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _rows(records: Records, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line where it starts."""
    reader = csv.reader(StringIO(text), delimiter=delimiter, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            records.flag(
                line,
                f"a quote is unclosed or misplaced, or a cell is too long ({error}); "
                'write a quote inside a quoted cell as ""',
            )
        else:
            if delimiter == "\t" and _holds_rows(cells):
                records.flag(
                    line,
                    f"a quote joins lines {line} to {reader.line_num} into one row, though each "
                    'looks like a row of its own; write a quote as "" inside a quoted cell, or '
                    "use CSV or JSONL for text of several lines",
                )
            elif _filled(cells):
                yield line, cells


def _holds_rows(cells: list[str]) -> bool:
    """Most programs write a TSV with no quoting, so there a quote may be plain text."""
    return any("\n" in cell and (len(cells) == 1 or re.search(r"\S\t", cell)) for cell in cells)


def _find_header(early: list[Early], prompt_names: Collection[str]) -> Early:
    """The first row that names the prompt column."""
    named = [row for row in early if any(column_name(cell) in prompt_names for cell in row[2])]
    if named:
        first = max(named, key=lambda row: (-row[1], _filled(row[2])))
        return _under_a_title(first, early, named) or first
    # With no such row, the fullest stands in, so that the error can list its columns.
    return max(early, key=lambda row: (_filled(row[2]), -row[1]))


def _under_a_title(first: Early, early: list[Early], named: list[Early]) -> Early | None:
    """If `first` is a title that only reads "Prompt", the header of the wider table below it."""
    if _filled(first[2][1:]):
        return None
    for row in named:
        below = [each for each in early if each[0] == row[0] and each[1] > first[1]]
        wide = len(below) > 1 and all(len(each[2]) >= _filled(row[2]) > 1 for each in below)
        if wide and below[0] is row:
            return row
    return None


def _add_row(records: Records, line: int, cells: list[str]) -> None:
    width = len(records.header)
    if records.unit == "row" and _filled(cells[width:]):
        records.flag(line, f"this row has a cell beyond the {width} columns that the header names")
    elif len(cells) < width or _filled(cells[width:]):
        records.flag(
            line,
            f"this row has {len(cells)} cells, but the header names {width} columns; "
            "put quotes round a cell that holds the delimiter or a line break",
        )
    elif width > 1 and list(map(column_name, cells[:width])) == records.header:
        records.flag(line, "this row repeats the header")
    else:
        records.rows[line] = dict(zip(records.header, cells[:width], strict=True))


def read_jsonl(path: Path, prompt_names: Collection[str]) -> Records:
    """Read one flat JSON object a line. The first sets the columns."""
    records = Records(path)
    for line, text in enumerate(read_text(path).split("\n"), 1):
        if not text.strip():
            continue
        try:
            records.add_fields(line, _json_fields(text, prompt_names))
        except (ValueError, RecursionError) as error:
            records.flag(line, str(error))
    return records


def _json_fields(text: str, prompt_names: Collection[str]) -> list[tuple[str, str]]:
    """One line's names and values. A value that is not a string is kept as its JSON."""
    try:
        parsed = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg}, at column {error.colno}"
        raise ValueError(f"expected one JSON object a line ({cause})") from error
    if not isinstance(parsed, dict) or not parsed:
        raise ValueError('expected one JSON object a line, such as {"prompt": "..."}')
    # A dictionary would hide a repeated key.
    keys = [key for key, _ in json.loads(text, object_pairs_hook=list)]
    return [named_cell(key, parsed[key], prompt_names) for key in keys]


def named_cell(key: str, value: object, prompt_names: Collection[str]) -> tuple[str, str]:
    """A key and its plain value, as a column's name and a cell. Raises `ValueError`."""
    name, cell = column_name(key), as_text(value)
    if re.search("[\ud800-\udfff]", name + cell):
        raise ValueError("a \\u escape gives only half of a character")
    if name in prompt_names and not isinstance(value, str) and not holds_messages(cell):
        raise ValueError(f'"{key}" must be a string, or a list of messages with role and content')
    return name, cell
