"""The cases of one intervention, run as branches of an unedited pass or as whole prompts."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import torch
from torch import Tensor

from claimtest.engine.requests import Edit, Intervention, Read, Rows, rows_of, select_rows
from claimtest.engine.tree.forward import Resume, read_states
from claimtest.engine.tree.memory import shrinking
from claimtest.engine.tree.packing import Padded, Tree, branch, pad, plan_batches, split_evenly
from claimtest.engine.tree.passes import Pass, Results
from claimtest.errors import ModelError
from claimtest.models.hooks import on_input
from claimtest.models.network import Network
from claimtest.spec.tokens import Indices, Tokens


class Cases:
    def __init__(
        self, network: Network, prompts: Sequence[Tokens], intervention: Intervention, read: Read
    ) -> None:
        self.network, self.prompts, self.read = network, prompts, read
        self.edits = intervention.edits
        self.lengths = np.array([len(prompt) for prompt in prompts])
        given = intervention.prompts
        self.prompt = np.arange(len(prompts)) if given is None else np.asarray(given)
        if len(self.prompt) and not 0 <= self.prompt.min() <= self.prompt.max() < len(prompts):
            raise ModelError(f"a case names a prompt outside 0..{len(prompts) - 1}")
        for edit in self.edits:
            network.joint(edit.block, edit.site)
        # Edited rows are found for each prompt, not each case, to keep them few.
        every = np.arange(len(prompts))
        self.edited = [select_rows(edit.positions, every, self.lengths) for edit in self.edits]
        self.results = Results(read, select_rows(read.positions, self.prompt, self.lengths))
        self.first, self.last = self.lengths - 1, np.zeros_like(self.lengths)
        for rows in (*self.edited, self.results.rows):
            np.minimum.at(self.first, rows.prompt, rows.position)
            np.maximum.at(self.last, rows.prompt, rows.position)
        # An edit of a block's output needs that output, but not the block run again.
        starts = [edit.block + (edit.site == "block") for edit in self.edits]
        self.start = min(
            [*starts, max(read.layers) + 1 if read.site == "block" else min(read.layers)]
        )

    def finish(self, done: Pass) -> None:
        """Run every case whose prompt is in this pass."""
        cases = np.flatnonzero(np.isin(self.prompt, done.members))
        if not len(cases):
            return
        cases = cases[np.argsort(self.prompt[cases], kind="stable")]
        tree = isinstance(done.layout, Tree)
        sizes = self.last - self.first + 1 if tree else self.lengths

        def plan(cases: Indices) -> list[Indices]:
            own, budget = sizes[self.prompt[cases]], self.network.budget
            if tree:
                return split_evenly(cases, np.cumsum(own), budget)
            budget = 1 if self.network.mode == "single" else budget
            return [cases[batch] for batch in plan_batches(own, budget)]

        def size(cases: Indices) -> int:
            return sizes[self.prompt[cases]].sum()

        shrinking(self.network, cases, plan, size, partial(self._run, done))

    def _run(self, done: Pass, cases: Indices) -> None:
        layout, resume = self._lay_out(done, self.prompt[cases])
        slots = layout.slots
        with ExitStack() as stack:
            for edit, edited in zip(self.edits, self.edited, strict=True):
                indices, local = rows_of(self.prompt[cases], edited)
                rows = Rows(cases[local], edited.prompt[indices], edited.position[indices])
                _attach(stack, self.network, edit, rows, slots[local, rows.position])
            indices, local = rows_of(cases, self.results.rows)
            wanted = slots[local, self.results.rows.position[indices]]
            states = read_states(self.network, layout, self.read, wanted, resume)
        self.results.put(indices, states)

    def _lay_out(self, done: Pass, prompt: Indices) -> tuple[Tree | Padded, Resume | None]:
        if isinstance(done.layout, Padded):
            return pad([self.prompts[index] for index in prompt]), None
        order = np.argsort(done.members)
        members = order[np.searchsorted(done.members, prompt, sorter=order)]
        tree, copied = branch(done.layout, members, self.first[prompt], self.last[prompt])
        # A bypassed block must return its true output if that is read, or is an edit's input.
        needed = {self.start - 1, self.start - 2, *self.read.layers}
        outputs = {
            block: done.outputs[block][:, copied] for block in needed if 0 <= block < self.start
        }
        return tree, Resume(self.start, outputs, done.memory)


def _attach(stack: ExitStack, network: Network, edit: Edit, rows: Rows, slots: Indices) -> None:
    inputs: list[Tensor] = []

    def apply(hidden: Tensor) -> Tensor:
        flat, chosen = hidden.flatten(0, -2), torch.as_tensor(slots, device=hidden.device)
        changed = edit.change(flat[chosen], rows, inputs.pop().flatten(0, -2)[chosen])
        changed = changed.to(flat).expand(len(chosen), -1)
        return flat.index_copy(0, chosen, changed).view(hidden.shape)

    stack.enter_context(on_input(network.blocks[edit.block], inputs.append))
    stack.enter_context(network.watching(edit.block, edit.site, apply))
