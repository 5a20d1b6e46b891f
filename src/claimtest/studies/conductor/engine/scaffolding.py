"""Forward passes, with gradients, of a model that has vectors added to some blocks' outputs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from claimtest.engine.cases import require_finite
from claimtest.models.hooks import hidden_of, standing_in, with_hidden
from claimtest.models.network import Network
from claimtest.spec.tokens import Indices

Scaffold = Mapping[int, Tensor]
"""For some blocks, the vector added to the output at every position."""

Trunk = tuple[int, Tensor]
"""A block and its output before any vector is added. A pass that has one starts there."""


class _Finished(Exception):
    """Raised from a hook once the deepest state is read."""


def scaffold_of(
    network: Network, blocks: Sequence[int], vectors: NDArray[Any]
) -> dict[int, Tensor]:
    tensors = torch.tensor(vectors, dtype=network.dtype, device=network.device)
    return {block: vector.clone() for block, vector in zip(blocks, tensors, strict=True)}


def block_outputs(
    network: Network,
    tokens: Indices,
    layers: Sequence[int],
    scaffold: Scaffold,
    trunk: Trunk | None = None,
) -> list[Tensor]:
    """(passages, length, width) for each layer, with its vector if it has one."""
    found: dict[int, Tensor] = {}

    def read(layer: int, hidden: Tensor) -> None:
        found[layer] = hidden
        if layer == max(layers):
            raise _Finished

    with ExitStack() as stack, suppress(_Finished):
        for block, vector in scaffold.items():
            stack.enter_context(network.watching(block, "block", vector.add))
        for layer in set(layers):
            stack.enter_context(network.watching(layer, "block", partial(read, layer)))
        if trunk is not None:
            stack.enter_context(network.bypassing(trunk[0] + 1, dict([trunk])))
        network.forward(input_ids=tokens)
    return [found[layer] for layer in layers]


def masked_loss(
    network: Network,
    tokens: Indices,
    mask: NDArray[np.bool_],
    scaffold: Scaffold,
    trunk: Trunk | None = None,
) -> Tensor:
    """Mean next-token cross-entropy where `mask` (passages, length - 1) is set.

    After the last block's attention no position affects another, so only those go on.
    """
    last = len(network.blocks) - 1
    passage, position = torch.as_tensor(np.stack(mask.nonzero()), device=network.device)
    with ExitStack() as stack:
        for part in network.anatomy.tokenwise(last):
            stack.enter_context(_only_at(part, passage, position))
        [states] = block_outputs(network, tokens, [last], scaffold, trunk)
    targets = torch.as_tensor(tokens[:, 1:][mask], device=network.device)
    return nn.functional.cross_entropy(network.logits(states[passage, position]), targets)


def _only_at(module: nn.Module, passage: Tensor, position: Tensor) -> AbstractContextManager[None]:
    whole = module.forward

    def forward(hidden: Tensor, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs:  # Such as Bloom's residual, which covers every position.
            return whole(hidden, *args, **kwargs)
        output = whole(hidden[passage, position][None])
        part = hidden_of(output)[0]
        full = part.new_zeros((*hidden.shape[:2], part.shape[-1]))
        return with_hidden(output, full.index_put_((passage, position), part))

    return standing_in(module, forward)


def in_passes(network: Network, tokens: Indices) -> list[Indices]:
    """The passages, as many at a time as one forward pass takes."""
    step = max(1, network.budget // tokens.shape[1])
    return np.split(tokens, range(step, len(tokens), step))


@torch.no_grad()
def trunk_outputs(network: Network, tokens: Indices, block: int) -> Tensor:
    passes = in_passes(network, tokens)
    return torch.cat([block_outputs(network, some, [block], {})[0] for some in passes])


def _log_probabilities(network: Network, states: Tensor) -> Iterator[Tensor]:
    """For last-block states (..., width), a few rows at a time: all at once can be gigabytes."""
    for rows in states.flatten(0, -2).split(1 + network.budget // 4):
        require_finite(rows)
        logits = network.logits(rows)
        yield logits.log_softmax(dim=-1, dtype=torch.promote_types(logits.dtype, torch.float32))


@torch.no_grad()
def token_losses(network: Network, states: Tensor | NDArray[Any], targets: Indices) -> NDArray[Any]:
    """The cross-entropy of each target (...), read out from last-block states (..., width)."""
    ids = torch.as_tensor(targets, device=network.device).flatten().split(1 + network.budget // 4)
    chunks = _log_probabilities(network, torch.as_tensor(states, device=network.device))
    losses = [-chunk.gather(1, own[:, None]) for chunk, own in zip(chunks, ids, strict=True)]
    return torch.cat(losses).numpy(force=True).reshape(targets.shape)


@torch.no_grad()
def entropies(network: Network, tokens: Indices) -> NDArray[Any]:
    """The entropy of the prediction at each position that has a next token."""
    states = trunk_outputs(network, tokens, len(network.blocks) - 1)[:, :-1]
    found = [-(chunk.exp() * chunk).sum(dim=-1) for chunk in _log_probabilities(network, states)]
    return torch.cat(found).numpy(force=True).reshape(states.shape[:2])


@torch.no_grad()
def survey(
    network: Network, tokens: Indices, layers: Sequence[int], scaffolds: Sequence[Scaffold]
) -> list[tuple[NDArray[np.float64], float]]:
    """Under each scaffold, each layer's covariance and the mean loss, leaving out position 0."""
    start = min([*layers, *(block for scaffold in scaffolds for block in scaffold)])
    read = [*layers, len(network.blocks) - 1]
    trunks = [(some, trunk_outputs(network, some, start)) for some in in_passes(network, tokens)]
    found = []
    for scaffold in scaffolds:
        passes = [block_outputs(network, some, read, scaffold, (start, at)) for some, at in trunks]
        *states, last = (torch.cat(layer)[:, 1:] for layer in zip(*passes, strict=True))
        loss = token_losses(network, last[:, :-1], tokens[:, 2:]).mean(dtype=np.float64)
        covariances = torch.stack([_covariance(layer.flatten(0, 1)) for layer in states])
        found.append((covariances.numpy(force=True).astype(np.float64), float(loss)))
    return found


def _covariance(rows: Tensor) -> Tensor:
    centred = rows - rows.mean(dim=0)
    return centred.T @ centred / len(rows)
