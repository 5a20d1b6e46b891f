"""Work described as plain data, so that it can be sent to another environment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor

Prompts = Sequence[Sequence[int]]

TRIAL_TOKENS = 2048


def trial_count(prompts: Prompts) -> int:
    """Enough prompts to fill the largest batch that the search tries."""
    return int(np.cumsum([len(prompt) for prompt in prompts]).searchsorted(TRIAL_TOKENS)) + 1


def trial_depth(depth: int) -> int:
    """Blocks cost alike, so the search for a batch size runs only the first few."""
    return min(depth, max(2, depth // 10))


@dataclass(frozen=True)
class LastStates:
    """Each block's output at the last token, the last one normed: (prompts, depth, width)."""

    prompts: Prompts
    depth: int
    prefixes: Sequence[int] | None = None
    """For each prompt, how many of its first tokens come from a key-value cache."""

    def trial(self) -> Self:
        count = trial_count(self.prompts)
        prefixes = self.prefixes and self.prefixes[:count]
        return type(self)(self.prompts[:count], trial_depth(self.depth), prefixes)


@dataclass(frozen=True)
class AllStates:
    """Some blocks' outputs at every token of equally long prompts: (tokens, layers, width)."""

    prompts: Prompts
    layers: Sequence[int]

    def trial(self) -> Self:
        count = trial_count(self.prompts)
        return type(self)(self.prompts[:count], [trial_depth(max(self.layers) + 1) - 1])


@dataclass(frozen=True)
class Variants:
    """Edits of one site, made one at a time. Row v of `values` is added, or multiplied in."""

    block: int
    site: Literal["block", "heads"]
    values: np.ndarray
    operation: Literal["add", "mul"]

    def __len__(self) -> int:
        return len(self.values)

    def apply(self, states: Tensor, chosen: np.ndarray) -> Tensor:
        """states: (cases, tokens, width). chosen: each case's variant."""
        values = states.new_tensor(self.values[chosen])[:, None]
        return states + values if self.operation == "add" else states * values


@dataclass(frozen=True)
class Sweep:
    """Each edit's effect on the last token's last state: (prompts, sites, variants, width)."""

    prompts: Prompts
    depth: int
    sites: Sequence[Variants]
    last_only: bool
    """Whether the edits touch the last token alone. If not, the prompts are equally long."""

    def trial(self) -> Self:
        first = replace(self.sites[0], block=0)
        return replace(self, prompts=self.prompts[:4], depth=trial_depth(self.depth), sites=[first])


@dataclass(frozen=True)
class Patching:
    """The mean logit difference with each head, or each block's output at each token, taken from
    `others`, or without them from the prompts' mean: (depth * units,). They are equally long."""

    prompts: Prompts
    others: Prompts | None
    depth: int
    site: Literal["block", "heads"]
    units: int
    axes: np.ndarray
    """For each prompt, the lead's row of the output matrix less the competitor's."""
    own: tuple[np.ndarray, ...] | None = None
    """For TransformerLens' own function: the cells to time, the leads and the competitors."""

    def trial(self) -> Self:
        if self.own is not None:
            return replace(self, own=(self.own[0][:1], *self.own[1:]))
        return replace(self, depth=trial_depth(self.depth))


Job = LastStates | AllStates | Sweep | Patching
