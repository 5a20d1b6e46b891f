"""Train a character model from fresh weights until its held-out loss stops falling."""

from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from claimtest.errors import DataError, ModelError
from claimtest.models.precision import forbid_shortcuts
from claimtest.models.resuming import Checkpoint
from claimtest.spec.card import Training
from claimtest.spec.tokens import Indices

HELD_OUT_BATCHES = 8
PATIENCE = 3  # Checks without a new lowest held-out loss.


def pretrain(
    module: Any,
    train: Indices,
    held_out: Indices,
    plan: Training,
    seed: int,
    checkpoint: Checkpoint,
) -> dict[str, Any]:
    """The `weights` with the lowest held-out loss, and each check's step and two losses."""
    forbid_shortcuts()
    context = module.config.max_position_embeddings
    if (shortest := min(len(train), len(held_out))) <= context:
        raise DataError(
            f"a part of the corpus has {shortest} characters, too few for a context of {context}"
        )
    windows, unseen = (sliding_window_view(text, context + 1) for text in (train, held_out))
    spaced = np.linspace(0, len(unseen) - 1, HELD_OUT_BATCHES * plan.batch).astype(int)
    # Eval mode turns dropout off, so that NumPy's batches are the only randomness.
    weights = list(module.eval().parameters())
    best = [weight.detach().clone() for weight in weights]
    lowest = torch.tensor(torch.inf, dtype=torch.float64)
    optimizer = torch.optim.AdamW(weights, plan.rate, betas=(0.9, 0.99), fused=True)

    def step(number: int) -> Tensor:
        optimizer.param_groups[0]["lr"] = plan.rate * min(1, (number + 1) / plan.check_every)
        starts = np.random.default_rng([seed, number]).integers(len(windows), size=plan.batch)
        optimizer.zero_grad()
        (loss := _loss(module, windows[starts])).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        return loss.detach()

    def check(index: int) -> list[float]:
        steps = range(index * plan.check_every, (index + 1) * plan.check_every)
        seen = torch.stack([step(number) for number in steps]).mean().item()
        with torch.no_grad():
            batches = np.split(unseen[spaced], HELD_OUT_BATCHES)
            loss = torch.stack([_loss(module, batch) for batch in batches]).mean().item()
            if not np.isfinite(loss):
                raise ModelError(f"training diverged by step {steps.stop}; lower the card's rate")
            if loss < lowest:
                lowest.fill_(loss)
                for kept, weight in zip(best, weights, strict=True):
                    kept.copy_(weight)
        return [steps.stop, seen, loss]

    curve = checkpoint.run(check, plan.checks, optimizer, [*weights, *best, lowest], _stalled)
    return {"weights": [weight.numpy(force=True) for weight in best], "curve": np.array(curve)}


def _stalled(curve: list[list[float]]) -> bool:
    return len(curve) - 1 - int(np.argmin([loss for *_, loss in curve])) >= PATIENCE


def _loss(module: Any, windows: Indices) -> Tensor:
    ids = torch.as_tensor(windows, device=module.device)
    logits = module(ids[:, :-1], use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten())


@torch.no_grad()
def fill(module: Any, weights: list[Any]) -> Any:
    """`module`, holding the weights that `pretrain` returned."""
    for weight, array in zip(module.parameters(), weights, strict=True):
        weight.copy_(torch.tensor(array))
    return module
