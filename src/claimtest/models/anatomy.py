"""Find a model's parts, and confirm on a short prompt that they do what the engine assumes."""

from collections import defaultdict
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from claimtest.errors import ModelError
from claimtest.models.hooks import hidden_of, on_call, standing_in, with_extras
from claimtest.models.kinds import is_masked
from claimtest.models.precision import agree
from claimtest.models.sites.base import SITES, Block, Call, Joint, child
from claimtest.spec.layers import Site


@dataclass(frozen=True)
class Sublayer:
    """An attention or an MLP whose output is just that of its last projection."""

    module: nn.Module
    projection: nn.Module
    extras: tuple[None, ...] | None

    def from_input(self, entering: Tensor) -> AbstractContextManager[None]:
        """Run only the projection, on an input that is already known."""
        return standing_in(
            self.module, lambda *_, **__: with_extras(self.projection(entering), self.extras)
        )


@dataclass(frozen=True)
class Anatomy:
    blocks: list[Block]
    final_norm: nn.Module
    joints: list[dict[Site, Joint]]
    """The sites that each block has."""
    extras: tuple[None, ...] | None
    """Stands for what a block returns after its states; None if it returns a bare tensor."""
    sublayers: list[dict[Site, Sublayer]]
    """Those of each block, under the site at which their projection reads."""

    def tokenwise(self, block: int) -> list[nn.Module]:
        """The block's costly modules after its attention, which treat each token alone."""
        parts = self.blocks[block].mixer, self.blocks[block].mlp
        return [part for part in parts if part is not None]

    def projections(self, block: int) -> list[nn.Module]:
        """Those before its attention: they make the queries, keys and values."""
        own = self.blocks[block]
        parts = own.attention.children() if own.attention else ()
        return [p for p in parts if isinstance(p, nn.Linear | Conv1D) and p is not own.mixer]


def uncached(module: Any) -> dict[str, bool]:
    """The argument that turns its cache off, if it has one."""
    return {} if is_masked(module.config) else {"use_cache": False}


def refuse(module: Any, cause: str) -> NoReturn:
    raise ModelError(f"claimtest cannot read {type(module).__name__}: {cause}")


def dissect(module: Any, ids: Tensor) -> tuple[Anatomy, Tensor]:
    """The model's anatomy, and its own logits for the one prompt `ids`: (tokens, vocabulary)."""
    config = module.config.get_text_config()
    trunk, found_blocks = find_blocks(module)
    blocks = [block.module for block in found_blocks]
    # Most masked models end each block with a norm, and have none after the last.
    if (norm := child(trunk, "final norm")) is None and not is_masked(module.config):
        refuse(module, "it has no final norm")
    parts = [part for block in found_blocks for part in (*block.parts, *block.norms)]
    every, logits = _recorded(module, ids, [*filter(None, [norm]), *blocks, *parts])
    calls = {part: own[0] for part, own in every.items() if len(own) == 1}

    shape = (*ids.shape, config.hidden_size)
    if [each for each in calls if each in blocks] != blocks:
        refuse(module, "its blocks do not each run once, in order")
    for block in blocks:
        found = calls[block].entering, calls[block].leaving
        if any(states is None or states.shape != shape for states in found):
            shapes = " and returns ".join(str(each is not None and [*each.shape]) for each in found)
            refuse(module, f"a block takes {shapes}, not one residual stream of {list(shape)}")
    last, normed = calls[blocks[-1]].leaving, every[norm][-1].entering if norm in every else None
    if norm is not None and (last is None or normed is None or not agree(normed, last)):
        refuse(module, "its final norm does not take the last block's output")

    traced = [replace(block, calls=calls) for block in found_blocks]
    joints = [
        {name: joint for name, kind in SITES.items() if (joint := kind.find(block))}
        for block in traced
    ]
    sublayers, extras = [*map(_sublayers, traced, joints)], calls[blocks[0]].extras
    return Anatomy(found_blocks, norm or nn.Identity(), joints, extras, sublayers), logits


def _sublayers(block: Block, joints: dict[Site, Joint]) -> dict[Site, Sublayer]:
    found = {}
    for site, module in ("heads", block.attention), ("neurons", block.mlp):
        if module is None or module not in block.calls or site not in joints:
            continue
        if joints[site].module in module.modules():
            whole, last = block.calls[module], block.calls[joints[site].module].leaving
            if whole.leaving is not None and last is not None and agree(whole.leaving, last):
                found[site] = Sublayer(module, joints[site].module, whole.extras)
    return found


def find_blocks(module: Any) -> tuple[nn.Module, list[Block]]:
    """The module that holds the blocks, and the blocks."""
    config = module.config.get_text_config()
    heads = getattr(config, "num_attention_heads", None)
    trunk = module.base_model if is_masked(module.config) else module.get_decoder()
    for parent in (*trunk.modules(), *module.modules()):
        for each in parent.children():
            if isinstance(each, nn.ModuleList) and len(each) == config.num_hidden_layers:
                return parent, [Block(index, block, heads) for index, block in enumerate(each)]
    refuse(module, "it has no list of blocks")


def _recorded(
    module: Any, ids: Tensor, watched: list[nn.Module]
) -> tuple[dict[nn.Module, list[Call]], Tensor]:
    """The calls of each module, in the order that they first finished; and the logits."""
    calls: dict[nn.Module, list[Call]] = defaultdict(list)

    def copy(value: object) -> Tensor | None:
        # Some blocks go on to add to these tensors in place.
        return value.to("cpu", copy=True) if isinstance(value, Tensor) else None

    def record(part: nn.Module, entering: Tensor | None, output: Any) -> None:
        several = isinstance(output, tuple | list)
        leaving = copy(hidden_of(output) if several else output)
        extras = (None,) * (len(output) - 1) if several else None
        calls[part].append(Call(entering, leaving, extras))

    with ExitStack() as stack, torch.no_grad():
        for part in dict.fromkeys(watched):
            stack.enter_context(on_call(part, copy, record))
        logits = module(input_ids=ids, **uncached(module)).logits[0]
    return calls, logits
