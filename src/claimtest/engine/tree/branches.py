"""The cases of one intervention, run as branches of an unedited pass."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from claimtest.engine.cases import Cases
from claimtest.engine.memory import shrinking
from claimtest.engine.requests import Intervention, Read
from claimtest.engine.tree.forward import Resume, read_states
from claimtest.engine.tree.kept_passes import Pass
from claimtest.engine.tree.packing import branch, split_evenly
from claimtest.models.network import Network
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices, Tokens

LATE_SITES = ("heads", "attention", "neurons", "mlp", "block")
"""Those after a block's attention has mixed the tokens, in the order that they are passed."""
WORTH_SHARING = 0.03
"""Below this share of the tokens, one prompt's cases do better side by side, with the same keys."""


class Branches(Cases):
    def __init__(
        self, network: Network, prompts: Sequence[Tokens], intervention: Intervention, read: Read
    ) -> None:
        super().__init__(network, prompts, intervention, read)
        first, last, read_rows = self.lengths.copy(), np.zeros_like(self.lengths), self.results.rows
        for rows in self.edited:
            np.minimum.at(first, rows.prompt, rows.position)
            np.maximum.at(last, rows.prompt, rows.position)
        self.first, self.last = np.maximum(first[self.prompt], self.firsts), last[self.prompt]
        """For each case, the positions that it runs."""
        np.minimum.at(self.first, read_rows.case, read_rows.position)
        np.maximum.at(self.last, read_rows.case, read_rows.position)
        reading = max(read.layers) + 1 if read.site == "block" else min(read.layers)
        self.start = min([reading, *(edit.start for edit in self.edits)])
        self.lowest = min(self.start, *read.layers)
        """The first block of the unedited pass that is needed."""
        self.spots = [(self.start, site) for site in self._unreached()]
        """Where the unedited pass's states spare the first block some of its work."""
        self.alike = intervention.alike
        if self.alike:
            self.marks = self.alike.labels * (max(map(max, prompts)) + 1)
            real = np.arange(self.marks.shape[1]) < self.lengths[:, None]
            self.marks[real] += np.concatenate(prompts)
            self.rank = np.lexsort(self.marks.T[::-1]).argsort()

    def _unreached(self) -> list[Site]:
        start, read = self.start, self.read
        if start > max(read.layers) or any(edit.block < start for edit in self.edits):
            return []
        sites = {edit.site for edit in self.edits if edit.block == start}
        sites |= {read.site} if start in read.layers else set()
        if not sites <= {*LATE_SITES}:
            return []
        own, earliest = self.network.anatomy.sublayers[start], min(map(LATE_SITES.index, sites))
        return [site for site in own if LATE_SITES.index(site) <= earliest]

    @torch.no_grad()
    def finish(self, done: Pass) -> None:
        """Run every case whose prompt is in this pass."""
        cases = np.flatnonzero(np.isin(self.prompt, done.members))
        if not len(cases):
            return
        self.in_packs(
            *self._in_order(cases), lambda *pack: self.results.put(*self.grown(done, *pack))
        )

    def in_packs(
        self,
        cases: Indices,
        share: Callable[[Indices], Indices],
        work: Callable[[Indices, Indices], None],
    ) -> None:
        """Do `work` on as many cases at a time as fit in a tree, with what `share` gives them."""

        def sizes(cases: Indices) -> Indices:
            return self.last[cases] + 1 - np.maximum(self.first[cases], share(cases))

        def plan(cases: Indices) -> list[Indices]:
            return split_evenly(cases, np.cumsum(sizes(cases)), self.network.budget)

        def one(cases: Indices) -> None:
            work(cases, share(cases))

        shrinking(self.network, cases, plan, lambda cases: sizes(cases).sum(), one)

    def _in_order(self, cases: Indices) -> tuple[Indices, Callable[[Indices], Indices]]:
        """The cases in their best order, and how much each of some shares with the one before."""
        if self.alike:
            own = cases[np.lexsort((self.rank[self.prompt[cases]], self.alike.variant[cases]))]
            spared = (self._shared(own) - self.first[own]).clip(0).sum()
            if spared > WORTH_SHARING * (self.last[own] + 1 - self.first[own]).sum():
                return own, self._shared
        return cases[np.argsort(self.prompt[cases], kind="stable")], np.zeros_like

    def _shared(self, cases: Indices) -> Indices:
        assert self.alike
        prompt, count = self.prompt[cases], len(self.prompts)
        pairs, which = np.unique(prompt[:-1] * count + prompt[1:], return_inverse=True)
        equal = self.marks[pairs // count] == self.marks[pairs % count]
        common = np.logical_and.accumulate(equal, axis=1).sum(axis=1)[which]
        same = (np.diff(self.alike.variant[cases]) == 0) & (np.diff(self.first[cases]) == 0)
        ends = np.minimum(self.last[cases[1:]], self.last[cases[:-1]]) + 1
        return np.append(0, np.minimum(common, ends) * same)

    def grown(self, done: Pass, cases: Indices, shared: Indices) -> tuple[Indices, Tensor]:
        """As `Cases.states`, in one tree. Gradients flow."""
        prompt, order = self.prompt[cases], np.argsort(done.members)
        members = order[np.searchsorted(done.members, prompt, sorter=order)]
        tree, copied = branch(done.layout, members, self.first[cases], self.last[cases], shared)
        rows = torch.as_tensor(copied, device=self.network.device)

        def unedited(block: int, site: Site) -> Tensor:
            return (own := done.states[block, site]).index_select(-2, rows.to(own.device))

        # A bypassed block must return its true output if that is read, or is an edit's input.
        needed = {self.start - 1, self.start - 2, *self.read.layers}
        outputs = {block: unedited(block, "block") for block in needed if 0 <= block < self.start}
        inputs = {spot[1]: unedited(*spot) for spot in self.spots if spot in done.states}
        resume = Resume(self.start, outputs, done.memory, inputs)
        return self.states(
            cases,
            tree.slots,
            lambda slots: read_states(self.network, tree, self.read, slots, resume),
        )
