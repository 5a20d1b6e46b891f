"""Sampled continuations. The noise is NumPy's, so two models can be given the same."""

from collections.abc import Sequence

import numpy as np
import torch

from claimtest.models.network import Network
from claimtest.spec.tokens import Indices, Tokens


@torch.no_grad()
def sample(
    network: Network,
    prompts: Sequence[Tokens],
    length: int,
    temperature: float,
    rng: np.random.Generator,
) -> Indices:
    """`length` new tokens for each prompt: (prompts, length).

    Rows advance together and a longer prompt overrides its draws, so none is padded. When the
    context is full, the model starts again from the later half of it.
    """
    sizes = np.array([len(prompt) for prompt in prompts])
    tokens = np.zeros((len(prompts), sizes.max() + length), np.intp)
    for row, prompt in zip(tokens, prompts, strict=True):
        row[: len(prompt)] = prompt
    context = getattr(network.config, "max_position_embeddings", None) or tokens.shape[1]
    start, fed, cache = 0, 0, None
    for position in range(sizes.min(), tokens.shape[1]):
        if position - start > context:
            start = fed = position - context // 2
            cache = None
        ids = torch.as_tensor(tokens[:, fed:position], device=network.device)
        output = network.module(ids, cache=cache, use_cache=True, logits_to_keep=1)
        fed, cache = position, output.cache
        logits = output.logits[:, -1].float().numpy(force=True)
        drawn = (logits / temperature + rng.gumbel(size=logits.shape)).argmax(axis=-1)
        tokens[:, position] = np.where(position < sizes, tokens[:, position], drawn)
    return np.take_along_axis(tokens, sizes[:, None] + np.arange(length), axis=1)
