"""The one forward pass that stops early: no head, and no block after the last one read."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

import torch
from torch import Tensor

from claimtest.engine.requests import Read
from claimtest.models.network import Network
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices


class _Finished(Exception):
    """Raised from a hook once the deepest state is read."""


def states_at(
    network: Network,
    layers: Sequence[int],
    site: Site = "block",
    keep: Callable[[Tensor], Tensor] = lambda hidden: hidden,
    **inputs: Indices,
) -> list[Tensor]:
    """What `keep` makes of each layer's states, under any hooks in place. Gradients flow."""
    found: dict[int, Tensor] = {}

    def read(layer: int, hidden: Tensor) -> None:
        found[layer] = keep(hidden)
        if layer == max(layers):
            raise _Finished

    with ExitStack() as stack, suppress(_Finished):
        for layer in set(layers):
            stack.enter_context(network.watching(layer, site, partial(read, layer)))
        network.forward(**inputs)
    return [found[layer] for layer in layers]


def rows_at(network: Network, read: Read, slots: Indices, **inputs: Indices) -> Tensor:
    """The states of `read.layers` at the flat rows `slots`: (rows, layers, width)."""
    rows = torch.as_tensor(slots, device=network.device)

    def keep(hidden: Tensor) -> Tensor:
        return hidden.flatten(0, -2)[rows.to(hidden.device)].to(network.device)

    return torch.stack(states_at(network, read.layers, read.site, keep, **inputs), dim=1)
