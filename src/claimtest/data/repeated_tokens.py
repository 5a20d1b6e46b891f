"""Random tokens said twice, which a model can continue only by copying."""

from typing import Annotated

import numpy as np
from pydantic import Field

from claimtest.data.source import Count, DataSource, Request, data_set
from claimtest.data.table import Table
from claimtest.errors import DataError

SIZES = {"smoke": 8, "quick": 32, "full": 256}


@data_set("repeated-tokens")
class RepeatedTokens(DataSource):
    """A list of different random tokens, and then the same list again."""

    bos: bool = True
    """Whether each prompt starts with the BOS token even where the tokenizer adds none."""
    length: Annotated[int, Field(ge=2, le=10_000)] = 50
    """How many tokens the list has. A prompt has twice as many."""
    groups: Count | None = None
    """How many lists are drawn. By default 8, 32 or 256, by scale."""
    repeat: bool = True
    """`false` makes `corrupted` the prompt: its first half is other tokens, so nothing repeats."""

    def load(self, request: Request) -> Table:
        pool, rng = np.asarray(request.ordinary_tokens()), np.random.default_rng(0)
        if len(pool) < 2 * self.length:
            raise DataError(
                f"repeated-tokens of length {self.length} needs {2 * self.length} different "
                f"tokens, and there are {len(pool)} to draw from"
            )
        rows, spelled = [], dict[str, list[int]]()
        for group in range(self.groups or SIZES[request.scale]):
            own, other = rng.choice(pool, (2, self.length), replace=False).tolist()
            twice, once = (" ".join(map(str, start + own)) for start in (own, other))
            spelled |= {twice: own + own, once: other + own}
            prompt = twice if self.repeat else once
            rows.append({"prompt": prompt, "corrupted": once, "group": group})
        return Table.of("repeated-tokens", rows, spelled=spelled)
