"""While generating, compute once the tokens that must have equal states.

Below the first edit, a token's states depend only on the tokens so far. So the cases of one prompt
are twins there until their continuations part, and in every block until their edits begin. Each
matrix product runs on one token of each set of twins. The cache and the attention are untouched.
"""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import torch
from torch import Tensor

from claimtest.models.hooks import on_input, sparing
from claimtest.models.network import Network
from claimtest.spec.tokens import Indices

UNUSED = 0
"""The number of the padding, and of all that follows the end of a continuation."""
WORTH_SPARING = 0.05

Chosen = tuple[Tensor, Tensor] | None


class Twins:
    """Follows one left-padded batch, whose edits begin at each case's `firsts`."""

    def __init__(self, lengths: Indices, firsts: Indices, stops: Collection[int]) -> None:
        self.lengths, self.firsts, self.stops = lengths, firsts, set(stops)
        self.numbers: dict[tuple[int, int], int] = {}
        """Each distinct start of a text, from that of the one before and its last token."""
        self.latest = [-1] * len(lengths)
        self.seen = -lengths.max()
        """How many tokens have been seen since the prompts' ends."""
        self.lost = False
        self.chosen: dict[str, Chosen] = {}

    @contextmanager
    def spared(self, network: Network, start: int) -> Iterator[None]:
        """`start` is the first block that an edit reaches. The edits must be in place."""
        anatomy, last = network.anatomy, len(network.blocks) - 1
        with ExitStack() as stack:
            stack.enter_context(on_input(network.module.get_input_embeddings(), self._see))
            for block in range(last + 1):
                early = "below" if block < start else "above"
                kinds = dict.fromkeys(anatomy.projections(block), early)
                kinds |= dict.fromkeys(network.sparable(block), "read" if block == last else early)
                for part, kind in kinds.items():
                    stack.enter_context(sparing(part, partial(self._choose, kind)))
            yield

    def _choose(self, kind: str, count: int) -> Chosen:
        chosen = self.chosen[kind]
        return chosen if chosen and not self.lost and len(chosen[1]) == count else None

    def _see(self, ids: Tensor) -> None:
        # A model that drops its cache reads the whole text again. Nothing is spared from then on.
        self.lost = self.lost or (self.seen >= 0 and ids.shape[1] > 1)
        position = self.lengths[:, None] + self.seen + np.arange(ids.shape[1])
        self.seen += ids.shape[1]
        below = np.zeros(position.shape, np.intp)
        for case, (tokens, places) in enumerate(zip(ids.tolist(), position.tolist(), strict=True)):
            for column, (token, at) in enumerate(zip(tokens, places, strict=True)):
                if at >= self.lengths[case] and token in self.stops:
                    self.latest[case] = UNUSED
                if at >= 0 and self.latest[case] != UNUSED:
                    start, fresh = (self.latest[case], token), len(self.numbers) + 1
                    below[case, column] = self.latest[case] = self.numbers.setdefault(start, fresh)
        own = -1 - np.arange(below.size).reshape(below.shape)
        above = np.where((position < self.firsts[:, None]) | (below == UNUSED), below, own)
        read = np.broadcast_to(above[:, -1:], above.shape)
        kinds = {"below": below, "above": above, "read": read}
        self.chosen = {kind: _one_of_each(each, ids.device) for kind, each in kinds.items()}


def _one_of_each(numbers: Indices, device: torch.device) -> Chosen:
    """The last token of each number, and for every token which of those is its own."""
    _, first, places = np.unique(numbers.ravel()[::-1], return_index=True, return_inverse=True)
    if len(first) > (1 - WORTH_SPARING) * numbers.size:
        return None
    rows = numbers.size - 1 - first
    return torch.tensor(rows, device=device), torch.tensor(places[::-1].copy(), device=device)
