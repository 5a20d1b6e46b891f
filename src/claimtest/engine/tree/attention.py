"""Attention over a prefix tree, plugged into transformers' `AttentionInterface`.

Rows are regrouped into tiles and handed to the model's own attention function, so its scaling,
caps and sinks apply unchanged. Only the mask is ours.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from claimtest.engine.tree.packing import Tree, tile
from claimtest.models.head_inputs import TREE, attend, for_each_head, tapped
from claimtest.models.hooks import setting

Memory = dict[nn.Module, tuple[Tensor, Tensor]]
"""Each attention module's keys and values: (1, heads, nodes, head width)."""


class TreeAttention:
    """Attention for one forward pass over `tree`.

    With a `memory`, a first tree saves its keys and values there, and its branches read them.
    """

    def __init__(self, tree: Tree, stock: str, memory: Memory | None) -> None:
        self.tree, self.stock, self.memory = tree, stock, memory
        self.tiles = tile(tree)
        self.calls = 0
        self._layouts: dict[object, tuple[Tensor, Tensor, Tensor]] = {}

    def layout(self, like: Tensor, window: int | None) -> tuple[Tensor, Tensor, Tensor]:
        """Query rows, key nodes and the additive mask, on the device of `like`."""
        if (name := (like.device, like.dtype, window)) not in self._layouts:
            tree, tiles = self.tree, self.tiles
            given = tree.paths, tree.owners, tree.positions, *vars(tiles).values()
            paths, owners, own, queries, keys, theirs = (
                torch.as_tensor(array, device=like.device) for array in given
            )
            passed = paths[owners[queries, None], theirs[:, None].clamp(max=paths.shape[1] - 1)]
            distance = own[queries, None] - theirs[:, None]
            hidden = (passed != keys[:, None]) | (distance < 0)
            hidden |= window is not None and distance >= window
            mask = like.new_zeros(hidden.shape).masked_fill_(hidden, torch.finfo(like.dtype).min)
            self._layouts[name] = queries, keys, mask[:, None]
        return self._layouts[name]

    def __call__(
        self, module: nn.Module, query: Tensor, key: Tensor, value: Tensor, **options: Any
    ) -> Tensor:
        self.calls += 1
        query, key, value = tapped(module, query, key, value)
        if self.memory is not None and self.tree.past:
            kept = self.memory[module]
            heads = max(kept[0].shape[1], key.shape[1])
            key, value = (
                torch.cat([for_each_head(old, heads), for_each_head(new, heads)], dim=2)
                for old, new in zip(kept, (key, value), strict=True)
            )
        elif self.memory is not None:
            self.memory[module] = key, value
        queries, keys, mask = self.layout(query, options.get("sliding_window"))
        tiled = _gather(query, queries), _gather(key, keys), _gather(value, keys)
        output, _ = attend(self.stock, module, *tiled, mask, **options)
        return output.flatten(0, 1)[None, : query.shape[2]]


def _gather(states: Tensor, nodes: Tensor) -> Tensor:
    """(1, heads, nodes, width) -> (tiles, heads, nodes in a tile, width)."""
    rows = states[0].transpose(0, 1).index_select(0, nodes.flatten())
    return rows.unflatten(0, nodes.shape).transpose(1, 2)


_current: ContextVar[TreeAttention] = ContextVar("tree_attention")


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *_mask: object, **options: Any
) -> tuple[Tensor, None]:
    options.pop("attention_mask", None)
    return _current.get()(module, query, key, value, **options), None


AttentionInterface.register(TREE, _attend)


@contextmanager
def attending_over(tree: Tree, config: Any, memory: Memory | None) -> Iterator[TreeAttention]:
    """Switch the model that `config` belongs to over to tree attention, for one pass."""
    attention = TreeAttention(tree, config._attn_implementation, memory)
    token = _current.set(attention)
    try:
        with setting(config, "_attn_implementation", TREE):
            yield attention
    finally:
        _current.reset(token)
