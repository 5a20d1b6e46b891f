"""Tell a table that was saved as .txt from running text."""

import csv
import re
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

from claimtest.data.records import PROMPT_NAMES, column_name
from claimtest.errors import FileError, Problem

LINES_READ = 50
FEWEST_ROWS = 3
_SUFFIXES = {"\t": ".tsv", ",": ".csv", ";": ".csv", "|": ".csv"}
_OBJECT = re.compile(r'\s*\{\s*"[^"]+"\s*:.*\}\s*')


def require_prose(path: Path, text: str) -> None:
    """Read as a corpus, a table's header and labels would be measured as text."""
    if suffix := _table_suffix(text):
        cause = (
            f"this looks like a table, and a .txt file is read as running text; rename it to end "
            f"in {suffix}. If it is running text, give it as a .jsonl file of documents"
        )
        raise FileError([Problem(path, 1, cause)])


def _table_suffix(text: str) -> str | None:
    lines = [match[0] for match in islice(re.finditer(r".*\S.*", text), LINES_READ)]
    if lines and all(map(_OBJECT.fullmatch, lines)):
        return ".jsonl"
    for delimiter, suffix in _SUFFIXES.items():
        with suppress(csv.Error):
            rows = list(csv.reader(lines, delimiter=delimiter))[: LINES_READ - 1]
            if _named(rows) or _regular(rows, delimiter):
                return suffix
    return None


def _named(rows: list[list[str]]) -> bool:
    """Whether an early row names the prompts' column, and the next is as wide."""
    for place, (row, below) in enumerate(islice(pairwise(rows), 10)):
        named = any(column_name(cell) in PROMPT_NAMES for cell in row)
        if named and len(row) == len(below) and (len(row) > 1 or place == 0):
            return True
    return False


def _regular(rows: list[list[str]], delimiter: str) -> bool:
    """Prose has a space after its commas, and tabs only before its lines."""
    if len(rows) < FEWEST_ROWS or len({len(row) for row in rows}) > 1:
        return False
    filled = all(sum(bool(cell.strip()) for cell in row) > 1 for row in rows[1:FEWEST_ROWS])
    return filled and (delimiter == "\t" or not any(cell[:1] == " " for cell in rows[0]))
