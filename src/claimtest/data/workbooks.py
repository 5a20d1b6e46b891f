"""Turns one sheet of an xlsx workbook into records of text."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import takewhile
from operator import not_
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from claimtest.data.cells import as_text, plain
from claimtest.data.records import Records, read_grid, require_size
from claimtest.errors import ClaimtestError, DataError, shown, unknown


def read_xlsx(path: Path, prompt_names: Collection[str], sheet: str | None = None) -> Records:
    """Read the sheet that is named, or else the only one that holds anything."""
    records = Records(path, unit="row")
    try:
        require_size(path, path.stat().st_size)
        with ZipFile(path) as archive:
            require_size(path, sum(part.file_size for part in archive.infolist()), expanded=True)
        # openpyxl warns of the styles and extensions that it would not write back.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            grid = dict(_grid(records, sheet))
    except ClaimtestError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged workbook.
        raise DataError(f"{shown(path)} cannot be read as an xlsx workbook: {error}") from None
    width = max(map(len, grid.values()), default=0)
    require_size(path, width * len(grid), expanded=True)
    # A table need not start in column A.
    margin = min((len(list(takewhile(not_, cells))) for cells in grid.values()), default=0)
    rows = {number: cells[margin:] + [""] * (width - len(cells)) for number, cells in grid.items()}
    return read_grid(records, rows, prompt_names)


def _grid(records: Records, sheet: str | None) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with its number."""
    from openpyxl import load_workbook

    # A formula that was never worked out has no value, and only its source tells it from a blank.
    with (
        closing(load_workbook(records.path, read_only=True, data_only=True)) as values,
        closing(load_workbook(records.path, read_only=True)) as sources,
    ):
        name, size = _chosen(records.path, sources, sheet), 0
        rows = zip(_rows(values[name]), _rows(sources[name]), strict=True)
        for number, (cells, written) in enumerate(rows, 1):
            for cell, source in zip(cells, written, strict=True):
                if cause := _fault(cell, source):
                    records.flag(number, f"the cell {source.coordinate} {cause}")
            texts = [_text(cell) for cell in cells]
            require_size(records.path, size := size + len(",".join(texts)) + 1, expanded=True)
            if "".join(texts).strip():
                yield number, texts


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs declare too small a range, which would drop rows.
    return sheet.iter_rows()


def _chosen(path: Path, book: Any, name: str | None) -> str:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None and name not in sheets:
        raise DataError(f"{shown(path)}: {unknown('sheet', name, sheets)}")
    if name is not None:
        return name
    used = [
        title
        for title, sheet in sheets.items()
        if any(cell.value is not None for row in _rows(sheet) for cell in row)
    ]
    if len(used) > 1:
        raise DataError(
            f"{shown(path)} has {len(used)} sheets: {', '.join(used)}; "
            'choose one with "data: {file: ..., sheet: NAME}"'
        )
    return [*used, *sheets][0]


def _fault(cell: Any, source: Any) -> str | None:
    if cell.data_type == "e":
        return f"holds the error {cell.value}"
    if source.data_type == "f" and cell.value is None and cell.data_type == "n":
        return "is a formula with no saved value; save the workbook from a spreadsheet program"
    return None


def _text(cell: Any) -> str:
    text = as_text(plain(cell.value))
    if text.isdigit() and cell.data_type == "n" and re.fullmatch("0+", cell.number_format):
        return text.zfill(len(cell.number_format))  # The sheet shows 7 as 007.
    return re.sub(r"(\r|_x000D_)\n?", "\n", text)
