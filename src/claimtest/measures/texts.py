"""Running text, for the measures that read every token."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from claimtest.code_digests import source_digest
from claimtest.data.table import Table
from claimtest.digests import digest
from claimtest.engine.model import Model
from claimtest.engine.requests import NO_EDITS, Read, Rows
from claimtest.engine.tree.packing import split_evenly
from claimtest.errors import DataError
from claimtest.measures.base import Trial
from claimtest.measures.passages import passages
from claimtest.measures.token_order import TokenOrderParams
from claimtest.stats.estimates import Array

if TYPE_CHECKING:
    from torch import Tensor

TOKENS_AT_ONCE = 2048


class TextParams(TokenOrderParams):
    passages: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """How many passages to cut from a corpus. By default each row is read whole."""
    length: Annotated[int, Field(ge=4)] = 64
    """The tokens in a passage."""

    def texts(self, trial: Trial, fewest: int) -> tuple[list[list[int]], Table]:
        """Each text's tokens, of which it needs `fewest`, and a table with a row for each text."""
        model, table = trial.model, trial.data
        if self.passages is None:
            texts = model.encode(table)
            for origin, text in zip(table.origins, texts, strict=True):
                if len(text) < fewest:
                    raise DataError(
                        f"{origin}: {len(text)} tokens, and this measure needs {fewest}"
                    )
        else:
            cut = passages(trial, self.passages, self.length)
            texts = cut.prompts
            rows = zip(map(model.tokenizer.decode, texts), cut.groups, strict=True)
            table = Table.of(table.name, ({"prompt": text, "group": own} for text, own in rows))
        return self.ordered(trial, texts), table


class GeometryParams(TextParams):
    first_token: Literal["skip", "keep"] = "skip"
    """The first token's state is unlike the rest, and often a hundred times as long."""
    final_norm: bool = False
    """Whether the last layer is read after the final norm, as `hidden_states` has it."""

    def of_each(
        self, summary: Callable[[Array], Array], trial: Trial, fewest: int
    ) -> tuple[Array, Table]:
        """As `summaries`, of texts that need `fewest` states; and the texts' table."""
        start = int(self.first_token == "skip")
        texts, table = self.texts(trial, start + fewest)
        return summaries(summary, trial.model, texts, start, self.final_norm), table


def summaries(
    summary: Callable[[Array], Array],
    model: Model,
    texts: list[list[int]],
    start: int = 0,
    normed: bool = False,
) -> Array:
    """What `summary` makes of each text's states from the token `start` on. Stored by text."""
    key = digest(source_digest(summary), source_digest(summaries), model, start, normed)

    def compute(new: Array) -> Array:
        states = token_states(model, [texts[at] for at in new], normed)
        return np.array([summary(each[start:]) for each in states])

    return model.runtime.store.remember_each(key, [*map(digest, texts)], compute)


def token_states(model: Model, texts: list[list[int]], normed: bool = False) -> Iterator[Array]:
    """Each text's states in turn, (tokens, layers, width). Only a few texts' are held at a time."""

    def norm_last(states: Tensor, _rows: Rows) -> Tensor:
        states[:, -1] = model.network.final_norm(states[:, -1])
        return states

    read = Read(range(model.shape.depth), slice(None), reduce=norm_last if normed else None)
    lengths = np.array([len(text) for text in texts])
    for part in split_evenly(np.arange(len(texts)), lengths.cumsum(), TOKENS_AT_ONCE):
        states = model.capture([texts[index] for index in part], read, keep_from=NO_EDITS)
        yield from np.split(states, lengths[part].cumsum()[:-1])
