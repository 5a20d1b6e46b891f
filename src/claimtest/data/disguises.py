"""Tell a table that was saved as .txt from running text."""

import csv
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from claimtest.data.records import PROMPT_NAMES, column_name
from claimtest.errors import FileError, Problem

LINES_READ, LONGEST_LINE = 50, 10_000
TITLE_LINES = 3
MOST = 0.6
"""The share of its lines that must look like rows. A real table has ragged ones too."""

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"]+"\s*:')
_COLUMN_NAME = re.compile(r"\s*(\w[\w()/-]*( [\w()/-]+){0,2})?\s*")


def require_prose(path: Path, text: str) -> None:
    """Read as a corpus, a table's header and labels would be measured as text."""
    if suffix := _table_suffix(text):
        cause = (
            f"this looks like a table, and a .txt file is read as running text; save it as "
            f"{suffix}. If it is running text, give it as a .jsonl file of documents"
        )
        raise FileError([Problem(path, 1, cause)])


def _table_suffix(text: str) -> str | None:
    lines = [line[0][:LONGEST_LINE] for line in islice(re.finditer(r"\S.*", text), LINES_READ)]
    if _JSON.match(text):
        return ".jsonl"
    if len(lines) > 1 and _most("\t" in line.strip() for line in lines):
        return ".tsv"
    if lines[0] == "text" or column_name(lines[0]) == "prompt":
        return ".csv"
    # R writes a table with spaces between its quoted cells.
    quoted = re.fullmatch(r'"\w+"( "\w+")+', lines[0]) and _most(each[0] == '"' for each in lines)
    return ".csv" if quoted or any(_delimited(lines, each) for each in ",;|") else None


def _delimited(lines: list[str], delimiter: str) -> bool:
    """Whether most lines are as wide as an early one that is a header, or has no space after its
    delimiters as prose would."""
    rows = [next(csv.reader([line], delimiter=delimiter)) for line in lines]
    for place, row in enumerate(rows[:TITLE_LINES]):
        named = all(map(_COLUMN_NAME.fullmatch, row))
        tight = all(cell[:1].strip() for cell in row)
        fewest = 1 if named and set(map(column_name, row)) & {*PROMPT_NAMES} else 2
        below = rows[place + 1 :]
        if len(row) > 1 and (named or tight) and len(below) >= fewest:
            return _most(len(each) == len(row) for each in below)
    return False


def _most(flags: Iterable[bool]) -> bool:
    listed = list(flags)
    return sum(listed) > MOST * len(listed)
