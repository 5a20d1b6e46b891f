"""One forward pass over one layout: no head, and no block after the last one read."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from claimtest.engine.requests import Read
from claimtest.engine.tree.attention import Memory, attending_over
from claimtest.engine.tree.packing import Padded, Tree, grow_tree, pad
from claimtest.models.hooks import Watcher, only_on
from claimtest.models.network import Network
from claimtest.spec.tokens import Indices, Tokens


class _Finished(Exception):
    """Raised from a hook once the deepest state is read."""


class NotATree(Exception):
    """Some block mixes tokens by other means than the attention interface."""


@dataclass(frozen=True)
class Resume:
    """Start at `block`. Earlier blocks return `outputs`; keys and values come from `memory`."""

    block: int = 0
    outputs: Mapping[int, Tensor] = field(default_factory=dict)
    memory: Memory | None = None


def lay_out(network: Network, prompts: Sequence[Tokens]) -> Tree | Padded:
    return grow_tree(prompts) if network.mode == "tree" else pad(prompts)


@torch.no_grad()
def read_states(
    network: Network,
    layout: Tree | Padded,
    read: Read,
    slots: Indices,
    resume: Resume | None = None,
) -> Tensor:
    """The states of `read.layers` at the flat rows `slots`: (rows, layers, width)."""
    resume = resume or Resume()
    deepest = max(read.layers)
    rows = torch.as_tensor(slots, device=network.device)
    found: dict[int, Tensor] = {}

    def reader(layer: int) -> Watcher:
        def watch(hidden: Tensor) -> None:
            found[layer] = hidden.flatten(0, -2)[rows.to(hidden.device)].to(network.device)
            if layer == deepest:
                raise _Finished

        return watch

    with ExitStack() as stack:
        for layer in set(read.layers):
            stack.enter_context(network.watching(layer, read.site, reader(layer)))
        stack.enter_context(network.bypassing(resume.block, resume.outputs))
        if isinstance(layout, Padded):
            # One prompt alone is the model's own plain forward, which the checks rely on.
            mask = {"attention_mask": layout.mask.astype(int)} if len(layout.ids) > 1 else {}
            _run(network, input_ids=layout.ids, **mask)
        else:
            if 2 * len(slots) < len(layout.ids):
                # After the last block's attention, no other row can affect those read.
                for part in network.anatomy.tokenwise(deepest):
                    stack.enter_context(only_on(part, torch.as_tensor(np.unique(slots))))
            attention = stack.enter_context(attending_over(layout, network.config, resume.memory))
            ids, positions = layout.ids[None], layout.positions[None]
            _run(network, input_ids=ids, position_ids=positions, attention_mask=ids * 0 + 1)
            if attention.calls != deepest + 1 - resume.block:
                raise NotATree
    return torch.stack([found[layer] for layer in read.layers], dim=1)


def _run(network: Network, **inputs: Indices) -> None:
    with suppress(_Finished):
        network.forward(**inputs)
