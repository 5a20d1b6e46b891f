"""Cover a set of prompts with unedited passes over trees.

A tree can go wrong only for long prompts, or for a short one beside a long one. So a pack whose
lengths are new has its shortest and longest prompt checked against the model's own forward, and
the first pack holds the extremes of them all.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimtest.engine.cases import Results
from claimtest.engine.memory import Mismatch, shrinking, succeeds
from claimtest.engine.plain import alone
from claimtest.engine.requests import NO_EDITS, Read, rows_of, select_rows
from claimtest.engine.tree.forward import Resume, last_states, read_states
from claimtest.engine.tree.kept_passes import Pass, Reach, Spot, shelf_of
from claimtest.engine.tree.packing import Tree, grow_tree, plan_trees
from claimtest.models.network import Network
from claimtest.models.precision import LONG, agree, in_float32
from claimtest.spec.tokens import Indices, Tokens

Consumer = Callable[[Pass, Indices, Tensor | None], None]
"""Takes a pass and the indices of the rows read in it, with their states unless it was kept."""


def capture(
    network: Network, prompts: Sequence[Tokens], read: Read, keep_from: int | None = None
) -> NDArray[Any]:
    """What `read` names, prompt by prompt and then position by position: (rows, layers, width)."""
    spots = [(layer, read.site) for layer in read.layers]
    passes = Passes(network, prompts, read, keep_from, spots)
    results = Results(read, passes.rows)

    def consume(done: Pass, indices: Indices, states: Tensor | None) -> None:
        if states is None:
            slots = passes.rows_in(done)[1]
            kept = [done.states[spot].flatten(0, -2)[slots] for spot in spots]
            states = torch.stack([each.to(network.device) for each in kept], dim=1)
        results.put(indices, states)

    passes.run(consume, NO_EDITS if keep_from is None else keep_from, spots)
    return results.array


class Passes:
    """The unedited passes that cover `prompts`.

    With `keep_from`, each holds what edits from that block on need, and the states at `spots`.
    """

    def __init__(
        self,
        network: Network,
        prompts: Sequence[Tokens],
        read: Read,
        keep_from: int | None = None,
        spots: Collection[Spot] = (),
    ) -> None:
        self.network, self.prompts, self.read, self.keep_from = network, prompts, read, keep_from
        self.lengths = np.array([len(prompt) for prompt in prompts])
        self.rows = select_rows(read.positions, np.arange(len(prompts)), self.lengths)
        # An edit takes its block's input, which is the output of the block before that.
        blocks = range(max((keep_from or 0) - 2, 0), max(read.layers) + 1)
        self.spots = {*spots, *((block, "block") for block in blocks)}

    def run(self, consume: Consumer, first: int, spots: Collection[Spot] = ()) -> None:
        """A kept pass serves if it holds the blocks from `first` on, and the states at `spots`."""
        left, shelf = np.arange(len(self.prompts)), shelf_of(self.network)
        reach = Reach(first, max(self.read.layers), self.read.site, frozenset(spots))
        found = shelf.find(self.prompts, reach, self.rows) if shelf else []
        while found:
            left = np.setdiff1d(left, found[-1].members, assume_unique=True)
            indices = self.rows_in(found[-1])[0]
            consume(found.pop(), indices, None)

        def one(members: Indices) -> None:
            done = Pass(members, self._lay_out(members))
            indices, slots = self.rows_in(done)
            states = self._checked(done, slots)
            # Keeping can run out of memory, and the pack is then run again. So it comes first.
            if shelf and self.keep_from is not None:
                shelf.keep(done, self.prompts, replace(reach, first=self.keep_from), slots)
            consume(done, indices, states)

        if len(left):
            shrinking(self.network, left, self._packs, self._size, one)

    def rows_in(self, done: Pass) -> tuple[Indices, Indices]:
        """The indices of the rows read in a pass, and their flat rows there."""
        indices, local = rows_of(done.members, self.rows)
        return indices, done.layout.slots[local, self.rows.position[indices]]

    def _packs(self, members: Indices) -> list[Indices]:
        network = self.network
        planned = plan_trees([self.prompts[member] for member in members], network.budget)
        packs = [members[pack] for pack in planned]
        if network.cramped:
            return packs
        extremes = members[self._extremes(members)]
        rest = [pack[~np.isin(pack, extremes)] for pack in packs]
        return [np.concatenate([rest[0], extremes]), *filter(len, rest[1:])]

    def _extremes(self, members: Indices) -> Indices:
        return np.unique(np.argsort(self.lengths[members], kind="stable")[[0, -1]])

    def _lay_out(self, members: Indices) -> Tree:
        return grow_tree([self.prompts[member] for member in members])

    def _size(self, members: Indices) -> int:
        return self._lay_out(members).ids.size

    def _checked(self, done: Pass, slots: Indices) -> Tensor:
        network, lengths = self.network, self.lengths[done.members]
        reach = -lengths.min(), lengths.max(), max(self.read.layers)
        if network.has_checked("pass", reach):
            return self.forward(done, slots)
        if (states := succeeds(partial(self._checked_forward, done, slots))) is None:
            raise Mismatch
        network.mark_checked("pass", reach)
        return states

    @torch.no_grad()
    def forward(self, done: Pass, slots: Indices) -> Tensor:
        """The states at the flat rows `slots` of a pass, which is filled in if it is to be kept."""
        if self.keep_from is None:
            return read_states(self.network, done.layout, self.read, slots)

        def save(spot: Spot, states: Tensor) -> None:
            # Some blocks go on to add to these tensors in place.
            done.states[spot] = states.clone()

        with ExitStack() as stack:
            for spot in self.spots:
                stack.enter_context(self.network.watching(*spot, partial(save, spot)))
            resume = Resume(memory=done.memory)
            return read_states(self.network, done.layout, self.read, slots, resume)

    @torch.no_grad()
    def _checked_forward(self, done: Pass, slots: Indices) -> Tensor | None:
        """The states at `slots`, if the pack's extremes are right."""
        network, extremes = self.network, self._extremes(done.members)
        witnesses = done.members[extremes]
        lengths = self.lengths[witnesses]
        wanted = np.concatenate([slots, done.layout.slots[extremes, lengths - 1]])
        states, ends = self.forward(done, wanted).split([len(slots), len(witnesses)])
        with in_float32(network.half):
            if network.half:
                ends = last_states(network, self._lay_out(witnesses), lengths, self.read)
            own = alone(network, [self.prompts[witness] for witness in witnesses], self.read)
            return states if agree(ends, own, LONG) else None
