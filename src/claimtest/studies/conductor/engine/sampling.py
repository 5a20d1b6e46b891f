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
    # Nothing is copied to the host inside the loop, so it draws while an accelerator works.
    ids, given = (torch.as_tensor(each, device=network.device) for each in (tokens, sizes))
    for position in range(sizes.min(), tokens.shape[1]):
        if position - start > context:
            start = fed = position - context // 2
            cache = None
        output = network.module(ids[:, fed:position], cache=cache, use_cache=True, logits_to_keep=1)
        fed, cache, logits = position, output.cache, output.logits[:, -1].float()
        drawn = (logits / temperature + logits.new_tensor(rng.gumbel(size=logits.shape))).argmax(-1)
        ids[:, position] = ids[:, position].where(position < given, drawn.to(ids.device))
    return np.take_along_axis(ids.numpy(force=True), sizes[:, None] + np.arange(length), axis=1)
