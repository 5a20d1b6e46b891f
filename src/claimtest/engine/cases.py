"""The cases of one intervention: the rows that they edit and read, whatever the layout."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimtest.engine.requests import Edit, Intervention, Read, Rows, rows_of, select_rows
from claimtest.errors import ModelError
from claimtest.models.hooks import on_input
from claimtest.models.network import Network
from claimtest.models.precision import HALF
from claimtest.spec.tokens import Indices, Tokens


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
        self.firsts = (
            np.zeros_like(self.prompt) if intervention.firsts is None else intervention.firsts
        )
        self.results = Results(read, select_rows(read.positions, self.prompt, self.lengths))

    def states(
        self, cases: Indices, slots: Indices, forward: Callable[[Indices], Tensor]
    ) -> tuple[Indices, Tensor]:
        """The indices of the rows read in `cases`, and their states.

        `slots[i, p]` is the flat row of position p of `cases[i]`. `forward` reads flat rows.
        """
        with ExitStack() as stack:
            for edit, edited in zip(self.edits, self.edited, strict=True):
                indices, local = rows_of(self.prompt[cases], edited)
                made = edited.position[indices] >= self.firsts[cases[local]]
                indices, local = indices[made], local[made]
                # A row that several cases share is edited once.
                own = np.unique(slots[local, edited.position[indices]], return_index=True)[1]
                indices, local = indices[own := np.sort(own)], local[own]
                rows = Rows(cases[local], edited.prompt[indices], edited.position[indices])
                if len(rows):
                    found = rows, slots[local, rows.position]
                    attach(stack, self.network, edit, lambda _, found=found: found)  # type: ignore[misc]
            indices, local = rows_of(cases, self.results.rows)
            return indices, forward(slots[local, self.results.rows.position[indices]])


def attach(
    stack: ExitStack, network: Network, edit: Edit, locate: Callable[[int], tuple[Rows, Indices]]
) -> None:
    """`locate` is told how many tokens a pass has. It gives those edited, and their flat rows."""
    inputs: list[Tensor] = []

    def apply(hidden: Tensor) -> Tensor | None:
        flat, entering = hidden.flatten(0, -2), inputs.pop().flatten(0, -2)
        rows, slots = locate(len(flat))
        if not len(rows):
            return None
        chosen = torch.as_tensor(slots, device=hidden.device)
        changed = edit.change(flat[chosen], rows, entering[chosen])
        changed = changed.to(flat).expand(len(chosen), -1)
        return flat.index_copy(0, chosen, changed).view(hidden.shape)

    stack.enter_context(on_input(network.blocks[edit.block], inputs.append))
    stack.enter_context(network.watching(edit.block, edit.site, apply))
