"""The one shape that all data take: named columns of text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self
from unicodedata import category, normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claimtest.digests import digest
from claimtest.errors import DataError, unknown
from claimtest.spec.chat import ChatOptions

Chat = bool | Literal["if-available"] | ChatOptions


def alike(texts: Iterable[str]) -> NDArray[np.object_]:
    """For each text, the least of those that differ only in case, spacing or punctuation."""
    texts = list(texts)
    folded = [normalize("NFKC", text).casefold() for text in texts]
    letters = set().union(*folded)
    dropped = {
        ord(c): None for c in letters if category(c)[0] in "PZ" or category(c) in ("Cc", "Cf")
    }
    # Where there is nothing but punctuation, as in a string of brackets, that is the content.
    bare = [text.translate(dropped) or "".join(text.split()) for text in folded]
    least = dict(sorted(zip(bare, texts, strict=True), reverse=True))
    return np.array([least[each] for each in bare], object)


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of text. Measures agree on these column names:

    prompt: the text fed to the model; in a corpus, one document.
    group: rows that are not independent of each other share one. Every table has it.
    condition, class: the row's template and its class. Condition `clean` is a group's anchor.
    lead, competitor: the two answers compared, with no leading space.
    """

    name: str
    columns: Mapping[str, NDArray[np.object_]]
    origins: NDArray[np.object_]
    """Where each row came from, for messages: `prompts.csv:12`."""
    chat: Chat = False
    """Whether prompts go inside the model's chat template."""

    @classmethod
    def of(
        cls,
        name: str,
        rows: Iterable[Mapping[str, object]],
        *,
        origins: Iterable[str] | None = None,
        chat: Chat = False,
    ) -> Self:
        """Build from rows that have the same keys. Without a group, `alike` gives one."""
        listed = list(rows)
        if not listed:
            raise DataError(f"{name} has no rows")
        columns = {key: np.array([str(row[key]) for row in listed], object) for key in listed[0]}
        if "group" not in columns and "prompt" in columns:
            columns["group"] = alike(columns["prompt"])
        places = origins or (f"{name}, row {number}" for number in range(1, len(listed) + 1))
        return cls(name, columns, np.array(list(places), object), chat)

    def __len__(self) -> int:
        return len(self.origins)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> NDArray[np.object_]:
        if column not in self.columns:
            raise DataError(f"{self.name}: {unknown('column', column, self.columns)}")
        return self.columns[column]

    def take(self, rows: ArrayLike) -> Self:
        """The rows chosen by a boolean mask or by indices."""
        chosen = np.asarray(rows)
        columns = {name: values[chosen] for name, values in self.columns.items()}
        return replace(self, columns=columns, origins=self.origins[chosen])

    def with_column(self, name: str, values: Iterable[object]) -> Self:
        column = np.array([str(value) for value in values], object)
        return replace(self, columns={**self.columns, name: column})

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a result can depend on. The name and origins are left out."""
        return digest((self.columns, self.chat))

    def content(self) -> object:
        return self.fingerprint

    def anchors(self, condition: str = "clean") -> NDArray[np.intp]:
        """For each row, the index of its group's one row in `condition`."""
        found: dict[str, int] = {}
        for row in np.flatnonzero(self["condition"] == condition):
            if found.setdefault(self["group"][row], int(row)) != row:
                raise DataError(
                    f'{self.origins[row]}: group "{self["group"][row]}" has a second '
                    f'"{condition}" row; it needs exactly one, as its anchor'
                )
        for group, origin in zip(self["group"], self.origins, strict=True):
            if group not in found:
                raise DataError(f'{origin}: group "{group}" has no "{condition}" row as its anchor')
        return np.array([found[group] for group in self["group"]], np.intp)
