"""Cover a set of prompts with unedited passes over trees.

A tree can go wrong only for long prompts, or for a short one beside a long one. So a pack whose
lengths are new has its shortest and longest prompt checked against the model's own forward, and
the first pack holds the extremes of them all.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimtest.engine.cases import Results
from claimtest.engine.memory import Mismatch, shrinking, succeeds
from claimtest.engine.plain import alone
from claimtest.engine.requests import Read, rows_of, select_rows
from claimtest.engine.tree.attention import Memory
from claimtest.engine.tree.forward import Resume, last_states, read_states
from claimtest.engine.tree.packing import Tree, grow_tree, plan_trees
from claimtest.models.network import Network
from claimtest.models.precision import LONG, agree, in_float32
from claimtest.spec.tokens import Indices, Tokens


@dataclass
class Pass:
    """An unedited pass over some prompts. A kept tree has what is needed to resume from it."""

    members: Indices
    layout: Tree
    memory: Memory = field(default_factory=dict)
    outputs: dict[int, Tensor] = field(default_factory=dict)


def capture(network: Network, prompts: Sequence[Tokens], read: Read) -> NDArray[Any]:
    """What `read` names, prompt by prompt and then position by position: (rows, layers, width)."""
    lengths = np.array([len(prompt) for prompt in prompts])
    results = Results(read, select_rows(read.positions, np.arange(len(prompts)), lengths))
    Passes(network, prompts, read).run(lambda _, indices, states: results.put(indices, states))
    return results.array


Consumer = Callable[[Pass, Indices, Tensor], None]
"""Takes a pass, the indices of the rows read in it, and their states."""


class Passes:
    """The unedited passes that cover `prompts`."""

    def __init__(
        self, network: Network, prompts: Sequence[Tokens], read: Read, *, keep: bool = False
    ) -> None:
        self.network, self.prompts, self.read, self.keep = network, prompts, read, keep
        self.lengths = np.array([len(prompt) for prompt in prompts])
        self.rows = select_rows(read.positions, np.arange(len(prompts)), self.lengths)

    def run(self, consume: Consumer) -> None:
        every, work = np.arange(len(self.prompts)), partial(self._one, consume)
        shrinking(self.network, every, self._packs, self._size, work)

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

    def _one(self, consume: Consumer, members: Indices) -> None:
        network, done = self.network, Pass(members, self._lay_out(members))
        indices, local = rows_of(members, self.rows)
        slots = done.layout.slots[local, self.rows.position[indices]]
        lengths = self.lengths[members]
        reach = -lengths.min(), lengths.max(), max(self.read.layers)
        if network.has_checked("pass", reach):
            return consume(done, indices, self.forward(done, slots))
        states = succeeds(partial(self._checked_forward, done, slots))
        if states is None:
            raise Mismatch
        network.mark_checked("pass", reach)
        return consume(done, indices, states)

    def forward(self, done: Pass, slots: Indices) -> Tensor:
        """The states at the flat rows `slots` of a pass, which is filled in if it is to be kept."""
        with ExitStack() as stack:
            if self.keep:
                for block in range(max(self.read.layers) + 1):
                    save = partial(done.outputs.__setitem__, block)
                    stack.enter_context(self.network.watching(block, "block", save))
            resume = Resume(memory=done.memory if self.keep else None)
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
