"""A user's own data file."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from claimtest.data.corpora import read_corpus
from claimtest.data.records import Records, read_delimited, read_jsonl
from claimtest.data.source import Request
from claimtest.data.table import Table
from claimtest.data.tabular import Tabular
from claimtest.data.typed_files import read_json, read_parquet
from claimtest.data.workbooks import read_xlsx
from claimtest.errors import DataError, shown
from claimtest.spec.fields import InputPath, Text

Reader = Callable[[Path, Collection[str]], Records]
"""Reads a path, given the names that its prompt column may have."""

READERS: dict[str, Reader] = {
    ".csv": partial(read_delimited, delimiters=",;\t|"),
    ".tsv": partial(read_delimited, delimiters="\t,;|"),
    ".jsonl": read_jsonl,
    ".json": read_json,
    ".parquet": read_parquet,
    ".xlsx": read_xlsx,
}


class DataFile(Tabular):
    """Prompts from a table in a file, or a corpus from a text file or a folder of them."""

    kind = "file"

    file: InputPath
    sheet: Text | None = None
    """Which sheet of an xlsx workbook, if it has several."""

    def load(self, request: Request) -> Table:
        if self.file.is_dir() or self.file.suffix.lower() == ".txt":
            corpus = read_corpus(self.file)
            if self.columns or self.group or self.split or self.chat or self.sheet:
                raise DataError(f"{shown(self.file)} is a corpus, which takes no other options")
            return corpus
        return super().load(request)

    def records(self, prompt_names: Collection[str], request: Request) -> Records:
        if (suffix := self.file.suffix.lower()) not in READERS:
            suffixes = ", ".join([*READERS, ".txt"])
            raise DataError(f"{shown(self.file)}: a data file's name must end in {suffixes}")
        if self.sheet is None:
            return READERS[suffix](self.file, prompt_names)
        if suffix != ".xlsx":
            raise DataError(f"{shown(self.file)} is no xlsx workbook, so it has no `sheet`")
        return read_xlsx(self.file, prompt_names, self.sheet)
