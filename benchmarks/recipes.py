"""The sources' own ways to do the work, in plain transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from claimtest.spec.tokens import Tokens

BATCH = 4


def left_padded(prompts: Sequence[Tokens], device: torch.device) -> dict[str, Tensor]:
    """Inputs whose positions start at each prompt's first token, which GPT-2 needs."""
    rows = [torch.tensor(prompt) for prompt in prompts]
    ids = torch.nn.utils.rnn.pad_sequence(rows, True, -1, padding_side="left").to(device)
    mask = (ids >= 0).long()
    positions = (mask.cumsum(dim=1) - 1).clamp(min=0)
    return {"input_ids": ids.clamp(min=0), "attention_mask": mask, "position_ids": positions}


@torch.no_grad()
def last_token_states(stock: Any, prompts: Sequence[Tokens]) -> np.ndarray:
    """Batches of 4 with all logits and all hidden states. The last state is normed."""
    found = []
    for start in range(0, len(prompts), BATCH):
        inputs = left_padded(prompts[start : start + BATCH], stock.device)
        hidden = stock(**inputs, output_hidden_states=True, use_cache=False).hidden_states
        found.append(torch.stack([layer[:, -1] for layer in hidden[1:]], dim=1))
    return torch.cat(found).cpu().numpy()


@torch.no_grad()
def all_states(stock: Any, prompts: Sequence[Tokens], layers: Sequence[int]) -> np.ndarray:
    """One batch with all logits and all hidden states: (tokens, layers, width)."""
    inputs = left_padded(prompts, stock.device)
    hidden = stock(**inputs, output_hidden_states=True, use_cache=False).hidden_states
    states = torch.stack([hidden[layer + 1] for layer in layers], dim=2)
    return states[inputs["attention_mask"] == 1].cpu().numpy()
