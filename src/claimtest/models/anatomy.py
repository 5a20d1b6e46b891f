"""Find a model's parts, and confirm on a short prompt that they do what the engine assumes.

This is the one place that looks parts up by name. What a sublayer adds to the residual stream is
not taken from a name: Gemma norms it first, Granite scales it, and Bloom adds the stream inside.
"""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NoReturn

import torch
from torch import Tensor, nn

from claimtest.errors import ModelError
from claimtest.models.hooks import hidden_of, on_call
from claimtest.models.precision import agree
from claimtest.spec.layers import Site

_NAMES = {
    "final norm": (
        *("norm", "ln_f", "norm_f", "final_layer_norm", "final_layernorm", "final_norm"),
        *("embedding_norm", "layer_norm", "layernorm", "ln_out", "out_norm"),
    ),
    "attention": ("self_attn", "attn", "attention", "self_attention"),
    "mlp": ("mlp", "feed_forward", "ffn", "block_sparse_moe"),
    "heads": ("o_proj", "c_proj", "dense", "out_proj"),
}
_SCALES = ("residual_multiplier", "residual_scale")


@dataclass(frozen=True)
class Joint:
    """Where a site's states pass: a module's output, or for `heads` its input."""

    module: nn.Module
    scale: float = 1.0
    """What the block multiplies the output by before it joins the stream."""
    units: int = 1
    """How many equal slices the width has: one for each head."""


@dataclass(frozen=True)
class _Call:
    entering: Tensor | None
    leaving: Tensor | None
    extras: tuple[None, ...] | None


@dataclass
class Anatomy:
    blocks: list[nn.Module]
    final_norm: nn.Module
    joints: list[dict[Site, Joint]] = field(default_factory=list)
    """The sites that each block has."""
    extras: tuple[None, ...] | None = None
    """Stands for what a block returns after its states; None if it returns a bare tensor."""

    def tokenwise(self, block: int) -> list[nn.Module]:
        """The block's costly modules after its attention, which treat each token alone."""
        parts = _projection(self.blocks[block]), _child(self.blocks[block], "mlp")
        return [part for part in parts if part is not None]


def refuse(module: Any, cause: str) -> NoReturn:
    raise ModelError(f"claimtest cannot read {type(module).__name__}: {cause}")


def dissect(module: Any, ids: Tensor) -> tuple[Anatomy, Tensor]:
    """The model's anatomy, and its own logits for the one prompt `ids`: (tokens, vocabulary)."""
    config = module.config.get_text_config()
    trunk, blocks = _find_blocks(module, config)
    if (norm := _child(trunk, "final norm")) is None:
        refuse(module, "it has no final norm")
    watched = [norm, *blocks, *(part for block in blocks for part in _parts(block))]
    every, logits = _recorded(module, ids, watched)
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
    if last is None or normed is None or not agree(normed, last):
        refuse(module, "its final norm does not take the last block's output")

    heads = getattr(config, "num_attention_heads", None)
    joints = [
        {"block": Joint(block), **_sublayers(block, calls), **_heads(block, calls, heads)}
        for block in blocks
    ]
    return Anatomy(blocks, norm, joints, calls[blocks[0]].extras), logits


def _child(module: nn.Module | None, part: str) -> nn.Module | None:
    children = dict(module.named_children()) if module is not None else {}
    return next((children[name] for name in _NAMES[part] if name in children), None)


def _attention(block: nn.Module) -> nn.Module | None:
    outer = _child(block, "attention")
    return _child(outer, "attention") or outer


def _projection(block: nn.Module) -> nn.Module | None:
    return _child(_attention(block), "heads")


def _parts(block: nn.Module) -> list[nn.Module]:
    near = [part for name, part in block.named_modules() if name and name.count(".") < 2]
    return [*near, *filter(None, [_projection(block)])]


def _find_blocks(module: Any, config: Any) -> tuple[nn.Module, list[nn.Module]]:
    for parent in (*module.get_decoder().modules(), *module.modules()):
        for child in parent.children():
            if isinstance(child, nn.ModuleList) and len(child) == config.num_hidden_layers:
                return parent, list(child)
    refuse(module, "it has no list of blocks")


def _recorded(
    module: Any, ids: Tensor, watched: list[nn.Module]
) -> tuple[dict[nn.Module, list[_Call]], Tensor]:
    """The calls of each module, in the order that they first finished; and the logits."""
    calls: dict[nn.Module, list[_Call]] = defaultdict(list)

    def copy(value: object) -> Tensor | None:
        # Some blocks go on to add to these tensors in place.
        return value.to("cpu", copy=True) if isinstance(value, Tensor) else None

    def record(part: nn.Module, entering: Tensor | None, output: Any) -> None:
        several = isinstance(output, tuple | list)
        leaving = copy(hidden_of(output) if several else output)
        extras = (None,) * (len(output) - 1) if several else None
        calls[part].append(_Call(entering, leaving, extras))

    with ExitStack() as stack, torch.no_grad():
        for part in dict.fromkeys(watched):
            stack.enter_context(on_call(part, copy, record))
        logits = module(input_ids=ids, use_cache=False).logits[0]
    return calls, logits


def _sublayers(block: nn.Module, calls: dict[nn.Module, _Call]) -> dict[Site, Joint]:
    """The two modules whose outputs make up the block's step. The earlier is the attention."""
    entering, leaving = calls[block].entering, calls[block].leaving
    assert entering is not None
    assert leaving is not None
    factors = (getattr(block, name, None) for name in _SCALES)
    scale = next((factor for factor in factors if isinstance(factor, float)), 1.0)
    parts = set(_parts(block))
    outputs = {
        part: scale * call.leaving.reshape(entering.shape)
        for part, call in calls.items()
        if part in parts
        and call.leaving is not None
        and call.leaving.shape in (entering.shape, entering.shape[1:])
    }
    if len(outputs) < 2:
        return {}
    # Where outputs are equal, the later module is nearer the stream, and comes first here.
    modules, stacked = list(outputs)[::-1], torch.stack(list(outputs.values())[::-1])
    misses = ((leaving - entering) - stacked[:, None] - stacked).flatten(2).norm(dim=2)
    misses += torch.full_like(misses, torch.inf).tril()
    mlp, attention = divmod(int(misses.argmin()), len(modules))
    named = _child(block, "mlp")
    if not agree(entering + stacked[attention] + stacked[mlp], leaving) or (
        named is not None and modules[attention] in named.modules()
    ):
        return {}
    return {"attention": Joint(modules[attention], scale), "mlp": Joint(modules[mlp], scale)}


def _heads(block: nn.Module, calls: dict[nn.Module, _Call], heads: int | None) -> dict[Site, Joint]:
    projection, attention = _projection(block), _attention(block)
    if projection not in calls or not isinstance(heads, int):
        return {}
    entering, stream = calls[projection].entering, calls[block].entering
    if entering is None or stream is None or entering.shape[:-1] != stream.shape[:-1]:
        return {}
    # Blocks can differ in their number of heads, and values from keys in their width.
    size = getattr(attention, "v_head_dim", None) or getattr(attention, "head_dim", None)
    width = entering.shape[-1]
    units = width // size if isinstance(size, int) else heads
    return {} if not units or width % units else {"heads": Joint(projection, units=units)}
