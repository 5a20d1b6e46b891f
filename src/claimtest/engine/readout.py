"""What a model would predict from states, through its own final norm and head.

Each function takes states (rows, layers, width), as a `Read.reduce` is given them.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from claimtest.models.network import Network
from claimtest.spec.tokens import Indices

CHUNK = 2**24
"""The most logits held at a time."""


def log_odds(network: Network, states: Tensor, pairs: Indices) -> Tensor:
    """log p(first token) - log p(second) for each row's pair: (rows, layers).

    A negative id leaves a term out. If none is, the normaliser cancels and only these tokens'
    rows of the head are needed.
    """
    present = torch.as_tensor(pairs >= 0, device=states.device)
    tokens, columns = None, pairs.clip(0)
    if present.all():
        distinct, columns = np.unique(pairs, return_inverse=True)
        tokens = distinct.tolist()
    index = torch.as_tensor(columns, device=states.device)

    def odds(logits: Tensor, rows: slice) -> Tensor:
        terms = logits.log_softmax(dim=-1).gather(1, index[rows]).where(present[rows], 0)
        return terms[:, 0] - terms[:, 1]

    return _over_logits(network, states, odds, tokens)


def top_tokens(network: Network, states: Tensor) -> Tensor:
    """The likeliest next token: (rows, layers)."""
    return _over_logits(network, states, lambda logits, _rows: logits.argmax(dim=-1))


def _over_logits(
    network: Network,
    states: Tensor,
    summary: Callable[[Tensor, slice], Tensor],
    tokens: list[int] | None = None,
) -> Tensor:
    size = max(1, CHUNK // (len(tokens) if tokens else network.config.vocab_size))
    chunks = [slice(start, start + size) for start in range(0, len(states), size)]
    dtype = torch.promote_types(states.dtype, torch.float32)

    def read(layer: Tensor, rows: slice) -> Tensor:
        return summary(network.logits(layer[rows], tokens).to(states.device, dtype), rows)

    layers = [torch.cat([read(layer, rows) for rows in chunks]) for layer in states.unbind(dim=1)]
    return torch.stack(layers, dim=1)
