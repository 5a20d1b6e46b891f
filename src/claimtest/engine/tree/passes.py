"""Cover a set of prompts with forward passes, in the fastest layout that is right for the model.

Some layouts go wrong only for long prompts, or for a short one beside a long one. So a pack whose
lengths are new has its shortest and longest prompt checked against the model's own forward, and
the first pack holds the extremes of them all. On a mismatch the layout falls back from trees to
padded batches, and then to single prompts.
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

from claimtest.engine.requests import Read, Rows, rows_of, select_rows
from claimtest.engine.tree.attention import Memory
from claimtest.engine.tree.forward import Resume, lay_out, read_states
from claimtest.engine.tree.memory import shrinking, succeeds
from claimtest.engine.tree.packing import Padded, Tree, pad, plan_batches, plan_trees
from claimtest.errors import ModelError
from claimtest.models.network import Network
from claimtest.models.precision import HALF, LONG, agree, in_float32
from claimtest.spec.tokens import Indices, Tokens


class _Mismatch(Exception):
    """The layout disagrees with the model's own forward."""


@dataclass
class Pass:
    """An unedited pass over some prompts. A kept tree has what is needed to resume from it."""

    members: Indices
    layout: Tree | Padded
    memory: Memory = field(default_factory=dict)
    outputs: dict[int, Tensor] = field(default_factory=dict)


class Results:
    """One entry for each of `rows`, filled pack by pack. Only what `reduce` returns is kept."""

    def __init__(self, read: Read, rows: Rows) -> None:
        self.read, self.rows = read, rows
        self.array: NDArray[Any] = np.empty(0)

    @torch.no_grad()
    def put(self, indices: Indices, states: Tensor) -> None:
        require_finite(states)
        if self.read.reduce is not None:
            states = self.read.reduce(states, self.rows.take(indices))
        if states.dtype in HALF:
            states = states.float()
        values = states.cpu().numpy()
        if not self.array.size:
            self.array = np.empty((len(self.rows), *values.shape[1:]), values.dtype)
        self.array[indices] = values


def require_finite(states: Tensor) -> None:
    # A sum of zeros is NaN if any term was NaN or infinite, and is far quicker than isfinite.
    if states.mul(0).sum().isnan():
        advice = "; use --dtype=float32" if states.element_size() == 2 else ""
        raise ModelError(f"the model's states hold NaN or infinity{advice}")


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
        while True:
            try:
                return shrinking(self.network, every, self._packs, self._size, work)
            except _Mismatch:
                self.network.fall_back()

    def _packs(self, members: Indices) -> list[Indices]:
        network = self.network
        if network.mode == "single":
            return list(members[:, None])
        if network.mode == "tree":
            planned = plan_trees([self.prompts[member] for member in members], network.budget)
        else:
            planned = plan_batches(self.lengths[members], network.budget)
        packs = [members[pack] for pack in planned]
        if network.cramped:
            return packs
        extremes = members[self._extremes(members)]
        rest = [pack[~np.isin(pack, extremes)] for pack in packs]
        return [np.concatenate([rest[0], extremes]), *filter(len, rest[1:])]

    def _extremes(self, members: Indices) -> Indices:
        return np.unique(np.argsort(self.lengths[members], kind="stable")[[0, -1]])

    def _lay_out(self, members: Indices) -> Tree | Padded:
        return lay_out(self.network, [self.prompts[member] for member in members])

    def _size(self, members: Indices) -> int:
        return self._lay_out(members).ids.size

    def _one(self, consume: Consumer, members: Indices) -> None:
        network, done = self.network, Pass(members, self._lay_out(members))
        indices, local = rows_of(members, self.rows)
        slots = done.layout.slots[local, self.rows.position[indices]]
        lengths = self.lengths[members]
        reach = -lengths.min(), lengths.max(), max(self.read.layers)
        if network.mode == "single" or network.has_checked("pass", reach):
            return consume(done, indices, self.forward(done, slots))
        found: list[Tensor] = []
        if not succeeds(partial(self._checked_forward, done, slots, found)):
            raise _Mismatch
        network.mark_checked("pass", reach)
        return consume(done, indices, found[0])

    def forward(self, done: Pass, slots: Indices) -> Tensor:
        """The states at the flat rows `slots` of a pass, which is filled in if it is to be kept."""
        with ExitStack() as stack:
            if self.keep:
                for block in range(max(self.read.layers) + 1):
                    save = partial(done.outputs.__setitem__, block)
                    stack.enter_context(self.network.watching(block, "block", save))
            resume = Resume(memory=done.memory if self.keep else None)
            return read_states(self.network, done.layout, self.read, slots, resume)

    def _checked_forward(self, done: Pass, slots: Indices, found: list[Tensor]) -> bool:
        """Put the states at `slots` in `found`, and say whether the pack's extremes are right."""
        network, extremes = self.network, self._extremes(done.members)
        witnesses = done.members[extremes]
        last = self.lengths[witnesses] - 1
        states = self.forward(done, np.concatenate([slots, done.layout.slots[extremes, last]]))
        found.append(states[: len(slots)])
        ends = states[len(slots) :]
        with in_float32(network.half):
            if network.half:
                layout = self._lay_out(witnesses)
                ends = read_states(network, layout, self.read, layout.slots[range(len(last)), last])
            own = [
                read_states(network, pad([self.prompts[witness]]), self.read, end)
                for witness, end in zip(witnesses, last[:, None], strict=True)
            ]
            require_finite(expected := torch.cat(own))
            return agree(ends, expected, LONG)
