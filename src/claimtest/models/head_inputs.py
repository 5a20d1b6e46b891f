"""Reach each head's query, key and value, through transformers' `AttentionInterface`.

That serves every way of laying out the projections. It is called after the rotary embedding, under
which a query means nothing at another position, so the rotation is put off until after any edit.
Where heads share keys and values, each is given its own copy.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import eager_mask
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from claimtest.models.hooks import Watcher, setting
from claimtest.models.sites.heads import INPUTS

EAGER = "claimtest_eager"
"""The model's own eager attention, with its inputs open to watchers."""
TREE = "claimtest_tree"
"""Attention over a prefix tree, whose inputs are open too."""


@dataclass
class _Tap:
    watchers: list[tuple[str, Watcher]] = field(default_factory=list)
    angles: tuple[Tensor, Tensor] | None = None

    def unrotated(self, _module: nn.Module, args: Any, kwargs: dict[str, Any]) -> Any:
        match kwargs.get("position_embeddings"):
            case (cos, sin):
                self.angles = cos, sin
                return args, kwargs | {"position_embeddings": (cos * 0 + 1, sin * 0)}
        return None


_taps: dict[nn.Module, _Tap] = {}


@contextmanager
def on_head_input(attention: nn.Module, part: str, watch: Watcher) -> Iterator[None]:
    with ExitStack() as stack:
        if (tap := _taps.get(attention)) is None:
            tap = _taps[attention] = _Tap()
            stack.callback(_taps.pop, attention)
            stack.enter_context(
                attention.register_forward_pre_hook(tap.unrotated, with_kwargs=True)
            )
        tap.watchers.append((part, watch))
        stack.callback(tap.watchers.pop)
        yield


def for_each_head(states: Tensor, heads: int) -> Tensor:
    """Keys or values (prompts, shared heads, tokens, width), with a copy for each head."""
    return (
        states
        if states.shape[1] == heads
        else states.repeat_interleave(heads // states.shape[1], 1)
    )


def tapped(module: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
    """The query, key and value, once any watchers have seen them."""
    if (tap := _taps.get(module)) is None:
        return inputs
    heads = inputs[0].shape[1]
    found = {part: for_each_head(each, heads) for part, each in zip(INPUTS, inputs, strict=True)}
    for part, watch in tap.watchers:
        if (changed := watch(found[part].transpose(1, 2).flatten(2))) is not None:
            found[part] = changed.unflatten(2, (heads, -1)).transpose(1, 2)
    query, key, value = found.values()
    if tap.angles is not None:
        width, rotate = tap.angles[0].shape[-1], _beside(module, "apply_rotary_pos_emb")
        turned = rotate(query[..., :width], key[..., :width], *tap.angles)
        query, key = (
            torch.cat([head, whole[..., width:]], dim=-1)
            for head, whole in zip(turned, (query, key), strict=True)
        )
    return query, key, value


def attend(kind: str, module: nn.Module, query: Tensor, key: Tensor, *rest: Any, **how: Any) -> Any:
    """The model's own attention function of that `kind`, such as `sdpa`."""
    own = ALL_ATTENTION_FUNCTIONS.get_interface(kind, _beside(module, "eager_attention_forward"))
    if key.shape[1] < query.shape[1] or getattr(module, "num_key_value_groups", 1) == 1:
        return own(module, query, key, *rest, **how)
    with setting(module, "num_key_value_groups", 1):
        return own(module, query, key, *rest, **how)


def _beside(module: nn.Module, name: str) -> Callable[..., Any]:
    """A function of the file that defines the module."""
    return getattr(sys.modules[type(module).__module__], name, None)  # type: ignore[return-value]


def _eager(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *mask: Any, **how: Any
) -> Any:
    return attend("eager", module, *tapped(module, query, key, value), *mask, **how)


AttentionInterface.register(EAGER, _eager)
AttentionMaskInterface.register(EAGER, eager_mask)
