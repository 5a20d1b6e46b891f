"""Turns a JSON or Parquet file, whose values have types, into records of text."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from claimtest.data.records import Records, read_text, refusal, require_size
from claimtest.data.rows import Pairs, records_of
from claimtest.errors import DataError, shown

ROWS_AT_ONCE = 16  # Few, since Parquet stores a long cell once however many rows hold it.


class _Object(dict[str, Any]):
    """A JSON object that remembers a repeated key."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def read_json(path: Path, prompt_names: Collection[str]) -> Records:
    """Read one list of objects."""
    try:
        rows = json.loads(read_text(path), object_pairs_hook=_Object)
    except json.JSONDecodeError as error:
        hint = "; name a file of one object a line .jsonl" if error.msg == "Extra data" else ""
        cause = f"not valid JSON ({error.msg}, at column {error.colno}){hint}"
        raise refusal(path, error.lineno, cause) from None
    except (ValueError, RecursionError) as error:
        raise refusal(path, 1, f"not readable as JSON ({error})") from None
    expected = 'expected a list of objects, such as [{"prompt": "..."}]'
    if not isinstance(rows, list):
        raise refusal(path, 1, f'{expected}; pandas writes one with orient="records"')
    for number, row in enumerate(rows, 1):
        if not isinstance(row, _Object):
            raise DataError(f"{shown(path)}, row {number}: {expected}; found {row!r:.60}")
    return records_of(path, (row.pairs for row in rows), prompt_names)


def read_parquet(path: Path, prompt_names: Collection[str]) -> Records:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        require_size(path, path.stat().st_size)
        with ParquetFile(path) as file:
            return records_of(path, _parquet_rows(path, file), prompt_names)
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise DataError(f"{shown(path)} cannot be read as Parquet: {error}") from None


def _parquet_rows(path: Path, file: Any) -> Iterator[Pairs]:
    parts = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    values = sum(part.column(n).num_values for part in parts for n in range(part.num_columns))
    require_size(path, max(values, sum(part.total_byte_size for part in parts)), expanded=True)
    size = 0
    for batch in file.iter_batches(ROWS_AT_ONCE):
        columns = [
            [(name, value) for value in _values(column)]
            for name, column in zip(batch.schema.names, batch.columns, strict=True)
            if not name.startswith("__index_level_")  # pandas' row numbers
        ]
        size += sum(len(str(value)) + 1 for column in columns for _, value in column)
        require_size(path, size, expanded=True)
        yield from zip(*columns, strict=True)


def _values(column: Any) -> Any:
    """As a Python float, a float32's 0.1 would gain digits."""
    return column.to_numpy(zero_copy_only=False) if column.type == "float32" else column.to_pylist()
