"""Attention heads: their outputs, queries, keys and values, and their attention weights."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial, update_wrapper
from typing import TYPE_CHECKING, Any

from claimtest.errors import ModelError
from claimtest.models.sites.base import Block, Joint, site

if TYPE_CHECKING:
    from torch import nn

    from claimtest.models.hooks import Watcher

INPUTS = ("query", "key", "value")
NO_HEADS = "no attention heads"


@site("heads", NO_HEADS, units="heads")
def outputs(block: Block) -> Joint | None:
    attention, mixer, calls = block.attention, block.mixer, block.calls
    if mixer is None or mixer not in calls or not isinstance(block.heads, int):
        return None
    entering, stream = calls[mixer].entering, calls[block.module].entering
    if entering is None or stream is None or entering.shape[:-1] != stream.shape[:-1]:
        return None
    # Blocks can differ in their number of heads, and values from keys in their width.
    size = getattr(attention, "v_head_dim", None) or getattr(attention, "head_dim", None)
    width = entering.shape[-1]
    units = width // size if isinstance(size, int) else block.heads
    return None if not units or width % units else Joint(mixer, entering=True, units=units)


@dataclass(frozen=True)
class _Input(Joint):
    part: str = "query"

    def watching(self, watch: Watcher) -> AbstractContextManager[object]:
        from claimtest.models.head_inputs import on_head_input

        return on_head_input(self.module, self.part, watch)


def _input(part: str, block: Block) -> Joint | None:
    if (heads := outputs(block)) is None or block.attention is None:
        return None
    return _Input(block.attention, units=heads.units, part=part)


for _part in INPUTS:
    site(_part, NO_HEADS, units="heads")(update_wrapper(partial(_input, _part), _input))


class _Pattern(Joint):
    """Each head's weights on the padded prompt's tokens, side by side. They can only be read."""

    def watching(self, watch: Watcher) -> AbstractContextManager[object]:
        def hook(_module: nn.Module, _inputs: Any, output: Any) -> None:
            weights = [each for each in output[1:] if getattr(each, "ndim", 0) == 4]
            if not weights:
                raise ModelError(f"{type(self.module).__name__} does not give its weights")
            if watch(weights[0].transpose(1, 2).flatten(2)) is not None:
                raise ModelError("attention weights can be read, but not edited")

        return self.module.register_forward_hook(hook)


@site("pattern", NO_HEADS, units="heads")
def pattern(block: Block) -> Joint | None:
    if (heads := outputs(block)) is None or block.attention is None:
        return None
    return _Pattern(block.attention, units=heads.units)
