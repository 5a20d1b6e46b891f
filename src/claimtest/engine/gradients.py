"""How fast a reading changes as edits are turned up, from one backward pass for all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimtest.engine import plain
from claimtest.engine.cases import Cases, require_finite
from claimtest.engine.memory import falling_back, shrinking
from claimtest.engine.requests import Edit, Intervention, Read, Rows, spans
from claimtest.engine.tree import edits as tree
from claimtest.engine.tree.branches import Branches
from claimtest.engine.tree.kept_passes import Pass
from claimtest.models.network import Network
from claimtest.spec.tokens import Indices, Tokens

Array = NDArray[Any]


@dataclass(frozen=True)
class Dial:
    """Edits that are turned up together: states + share * (edited states - states)."""

    edits: Sequence[Edit]
    units: int = 1
    """Into how many equal slices of the width the rate is split."""


@dataclass(frozen=True)
class Reading:
    read: Read
    """Its `reduce` gives terms for each token."""
    owners: Indices
    """The row of each prompt, in rising order. A row has one value, made of its prompts' terms."""
    slopes: Callable[[Indices, Array], Array]
    """From some whole rows' tokens and terms, how fast each row's value changes with each term."""


@dataclass(frozen=True)
class Setting:
    """Every dial at `share`, after the edits `fixed`."""

    fixed: Sequence[Edit]
    dials: Sequence[Dial]
    share: float
    firsts: Indices
    """In each prompt, the first token that any of them changes."""


def rates(
    network: Network, prompts: Sequence[Tokens], setting: Setting, reading: Reading
) -> list[Array]:
    """For each dial, d value / d share: (rows, units)."""
    return falling_back(network, lambda: _Backward(network, prompts, setting, reading).run())


class _Backward:
    def __init__(
        self, network: Network, prompts: Sequence[Tokens], setting: Setting, reading: Reading
    ) -> None:
        self.network, self.reading, self.share = network, reading, setting.share
        self.prompts, dials = prompts, setting.dials
        self.counts = np.bincount(reading.owners)
        self.found = [np.zeros((len(self.counts), dial.units)) for dial in dials]
        self.gates: list[tuple[Array, Rows, Tensor]] = []
        gated = [
            replace(edit, change=partial(self._gated, edit, into))
            for dial, into in zip(dials, self.found, strict=True)
            for edit in dial.edits
        ]
        self.intervention = Intervention([*setting.fixed, *gated], firsts=setting.firsts)

    def run(self) -> list[Array]:
        network, read = self.network, self.reading.read
        # A row's prompts need one backward pass, and a tree could put them in different packs.
        if network.mode == "tree" and read.site != "pattern" and self.counts.max() == 1:
            runs = tree.checked_cases(network, self.prompts, [self.intervention], read)
            tree.over_passes(runs, partial(self._on_a_tree, runs[0]))
        else:
            self._padded(Cases(network, self.prompts, self.intervention, read))
        return self.found

    def _on_a_tree(self, run: Branches, done: Pass) -> None:
        def work(cases: Indices, shared: Indices) -> None:
            self._work(run, lambda: [run.grown(done, cases, shared)])

        # Each row has its own gradient, so none shares a start with another.
        run.in_packs(done.members, np.zeros_like, work)

    def _padded(self, run: Cases) -> None:
        network, starts = self.network, self.counts.cumsum() - self.counts
        sizes = np.maximum.reduceat(run.lengths, starts) * self.counts

        def work(rows: Indices) -> None:
            cases = spans(starts[rows], self.counts[rows])
            groups = cases[:, None] if network.mode == "single" else [cases]
            self._work(run, lambda: [plain.batch_states(run, each) for each in groups])

        plan = partial(plain.batches, network, sizes)
        shrinking(network, np.arange(len(sizes)), plan, lambda rows: sizes[rows].sum(), work)

    def _gated(
        self, edit: Edit, into: Array, states: Tensor, rows: Rows, entering: Tensor
    ) -> Tensor:
        # At a share of 0, nothing flows back through the edit itself.
        with torch.set_grad_enabled(self.share != 0):
            move = edit.change(states, rows, entering).to(states.device) - states
        gate = move.new_full((len(states), into.shape[1], 1), self.share, requires_grad=True)
        self.gates.append((into, rows, gate))
        return states + (move.unflatten(1, (into.shape[1], -1)) * gate).flatten(1)

    @torch.enable_grad()
    def _work(self, run: Cases, forward: Callable[[], list[tuple[Indices, Tensor]]]) -> None:
        self.gates, read, read_rows = [], self.reading.read, run.results.rows
        assert read.reduce is not None
        parts = forward()
        indices, states = np.concatenate([i for i, _ in parts]), torch.cat([x for _, x in parts])
        require_finite(states)
        terms = read.reduce(states, read_rows.take(indices))
        if not terms.requires_grad:
            return
        slopes = terms.new_tensor(self.reading.slopes(indices, terms.numpy(force=True)))
        gates = [gate for _, _, gate in self.gates]
        found = torch.autograd.grad(terms, gates, slopes, materialize_grads=True)
        # One copy to the host serves every gate.
        require_finite(joined := torch.cat([rate.flatten().to(states.device) for rate in found]))
        ends = np.cumsum([rate.numel() for rate in found])
        each = np.split(joined.numpy(force=True), ends[:-1])
        for (into, edited, _), rate in zip(self.gates, each, strict=True):
            owners = self.reading.owners[edited.prompt]
            starts = np.flatnonzero(np.diff(owners, prepend=-1))
            by_token = rate.reshape(len(owners), -1)
            into[owners[starts]] += np.add.reduceat(by_token, starts, dtype="f8")
