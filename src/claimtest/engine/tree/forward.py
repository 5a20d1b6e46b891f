"""One forward pass over a tree, which may resume from an earlier one."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from claimtest.engine.forward import rows_at
from claimtest.engine.requests import Read
from claimtest.engine.tree.attention import Memory, attending_over
from claimtest.engine.tree.packing import Tree
from claimtest.models.hooks import only_on
from claimtest.models.network import Network
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices


class NotATree(Exception):
    """Some block mixes tokens by other means than the attention interface."""


@dataclass(frozen=True)
class Resume:
    """Start at `block`. Earlier blocks return `outputs`; keys and values come from `memory`."""

    block: int = 0
    outputs: Mapping[int, Tensor] = field(default_factory=dict)
    memory: Memory | None = None
    inputs: Mapping[Site, Tensor] = field(default_factory=dict)
    """The heads' or neurons' states in `block`, if they are known. What makes them is skipped."""


def read_states(
    network: Network, tree: Tree, read: Read, slots: Indices, resume: Resume | None = None
) -> Tensor:
    """The states of `read.layers` at the rows `slots`: (rows, layers, width). Gradients flow."""
    resume, deepest = resume or Resume(), max(read.layers)
    with ExitStack() as stack:
        stack.enter_context(network.bypassing(resume.block, resume.outputs))
        known = {network.anatomy.sublayers[resume.block][s]: x for s, x in resume.inputs.items()}
        for sublayer, entering in known.items():
            stack.enter_context(sublayer.from_input(entering))
        # After the last block's attention, no other row can affect those read.
        if 2 * len(slots) < len(tree.ids) and read.site in ("block", "attention", "mlp"):
            for part in {*network.sparable(deepest)} - {each.module for each in known}:
                stack.enter_context(only_on(part, torch.as_tensor(np.unique(slots))))
        attention = stack.enter_context(attending_over(tree, network.config, resume.memory))
        ids, positions = tree.ids[None], tree.positions[None]
        states = rows_at(
            network, read, slots, input_ids=ids, position_ids=positions, attention_mask=ids * 0 + 1
        )
    # A site inside the last block may come before its attention.
    blocks = deepest + 1 - resume.block - ("heads" in resume.inputs)
    if not blocks - (read.site != "block") <= attention.calls <= blocks:
        raise NotATree
    return states


def last_states(network: Network, tree: Tree, lengths: Indices, read: Read) -> Tensor:
    return read_states(network, tree, read, tree.slots[np.arange(len(lengths)), lengths - 1])
