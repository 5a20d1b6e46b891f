"""What to read and what to edit. These describe work; they import no torch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from claimtest.errors import ModelError
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices

if TYPE_CHECKING:
    from torch import Tensor

Mask = NDArray[np.bool_]
"""Some tokens of each prompt: (prompts, longest)."""
Positions = int | slice | Sequence[Sequence[int]] | Mask
"""A position or a slice, as Python indexes a prompt's tokens; a list for each prompt; a mask."""
NO_EDITS = 2**30
"""As `keep_from`: keep only the states that are read."""


@dataclass(frozen=True)
class Rows:
    """For each row of a tensor: its case, that case's prompt, and its position in the prompt."""

    case: Indices
    prompt: Indices
    position: Indices

    def __len__(self) -> int:
        return len(self.case)

    def take(self, chosen: Indices | slice) -> Self:
        return type(self)(self.case[chosen], self.prompt[chosen], self.position[chosen])


@dataclass(frozen=True)
class Read:
    """States to collect. The forward pass stops after the deepest layer named."""

    layers: Sequence[int]
    """`Model` also takes them, and positions, as a claim writes them."""
    positions: Positions = -1
    site: Site = "block"
    reduce: Callable[[Tensor, Rows], Tensor] | None = None
    """Turns states (rows, layers, width) into (rows, ...) on the device, to keep memory small."""


@dataclass(frozen=True)
class Edit:
    """Replace the states at one site by a function of them."""

    block: int
    change: Callable[[Tensor, Rows, Tensor], Tensor]
    """(states, rows, the block's input) -> new states; each tensor is (rows, width)."""
    positions: Positions = -1
    site: Site = "block"

    @property
    def start(self) -> int:
        """The first block that must run again. An edit of a block's output needs only that."""
        return self.block + (self.site == "block")


@dataclass(frozen=True)
class LabelledEdit(Edit):
    """One that says what it depends on, so that a start that prompts share is run only once."""

    labels: Sequence[NDArray[Any]] = ()
    """Each is (prompts, longest or 1). Tokens with equal states and labels get the same change."""


@dataclass(frozen=True)
class Alike:
    """Cases of one variant have the same states for as long as their tokens and labels agree."""

    variant: Indices
    """For each case."""
    labels: Indices
    """(prompts, longest)."""


@dataclass(frozen=True)
class Intervention:
    """Edits made together, in many cases. `Rows.case` lets an edit treat each case its own way."""

    edits: Sequence[Edit]
    prompts: Indices | None = None
    """The prompt of each case; by default, one case for each prompt."""
    firsts: Indices | None = None
    """For each case, a position before which its edits are not made. It is run only from there."""
    alike: Alike | None = None


def select_rows(positions: Positions, prompts: Indices, lengths: Indices) -> Rows:
    """The rows that `positions` names, case by case. `prompts` gives each case's prompt."""
    if isinstance(positions, np.ndarray) and positions.dtype == bool:
        case, position = positions[prompts].nonzero()
        return Rows(case, prompts[case], position)
    if isinstance(positions, int):
        counts, position = np.ones(len(prompts), np.intp), np.full(len(prompts), positions)
    else:
        chosen = [
            range(lengths[prompt])[positions] if isinstance(positions, slice) else positions[prompt]
            for prompt in prompts
        ]
        counts = np.array([len(own) for own in chosen], np.intp)
        position = np.fromiter((place for own in chosen for place in own), np.intp)
    case = np.repeat(np.arange(len(prompts)), counts)
    prompt = prompts[case]
    length = lengths[prompt]
    if len(outside := np.flatnonzero((position >= length) | (position < -length))):
        row = outside[0]
        raise ModelError(
            f"position {position[row]} is outside prompt {prompt[row] + 1}, "
            f"which has {length[row]} tokens"
        )
    if not counts.all():
        raise ModelError(f"the positions name no token of prompt {prompts[counts.argmin()] + 1}")
    return Rows(case, prompt, position % length)


def rows_of(cases: Indices, rows: Rows) -> tuple[Indices, Indices]:
    """The indices in `rows` of these cases' rows, and for each the index of its case in `cases`."""
    first = np.searchsorted(rows.case, cases)
    counts = np.searchsorted(rows.case, cases, side="right") - first
    return spans(first, counts), np.repeat(np.arange(len(cases)), counts)


def spans(starts: Indices, counts: Indices) -> Indices:
    """`range(start, start + count)` for each pair, joined."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
