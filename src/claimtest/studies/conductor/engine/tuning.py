"""The conductor report's training: vectors alone (phase A), then all the weights too (phase B).

Dropout stays off, so a run depends on nothing but its plan and where it starts.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim import Adam, AdamW, Optimizer

from claimtest.engine.weight_difference import change_norms
from claimtest.errors import ModelError
from claimtest.models.network import Network
from claimtest.models.resuming import Checkpoint
from claimtest.spec.tokens import Indices
from claimtest.studies.conductor.engine.scaffolding import Scaffold, masked_loss, trunk_outputs
from claimtest.studies.conductor.engine.training_plan import TrainingPlan

Record = dict[str, Any]


def train_vectors(
    network: Network, scaffold: Scaffold, plan: TrainingPlan, checkpoint: Checkpoint
) -> list[Record]:
    """Phase A. Each epoch's `loss`, and its `vectors` at the end: (blocks, width)."""
    _require_precision(network)
    scaffold = {block: vector.clone().requires_grad_() for block, vector in scaffold.items()}
    vectors, first = list(scaffold.values()), min(scaffold)
    optimizer = Adam(vectors, plan.rate)
    # Nothing below the first vector changes, so it is computed once for all epochs.
    trunk = trunk_outputs(network, plan.tokens, first)

    def loss(rows: Indices) -> Tensor:
        start = first, trunk[torch.as_tensor(rows, device=trunk.device)]
        return masked_loss(network, plan.tokens[rows], plan.mask[rows], scaffold, start)

    def epoch(number: int) -> Record:
        mean = _descend(optimizer, loss, plan.batches(number))
        return {"loss": mean, "vectors": torch.stack(vectors).numpy(force=True)}

    return checkpoint.run(epoch, len(plan.orders), optimizer, vectors)


class Student:
    """A copy of a network and its scaffold, to train. The originals are left as they were."""

    def __init__(self, original: Network, scaffold: Scaffold, *, frozen: bool = False) -> None:
        """With `frozen`, the vectors stay as they are while the weights train."""
        _require_precision(original)
        self.original, self.network = original, Network(deepcopy(original.module))
        self.network.module.requires_grad_(True)
        self.scaffold = {
            block: vector.clone().requires_grad_(not frozen) for block, vector in scaffold.items()
        }

    def train(
        self, plan: TrainingPlan, checkpoint: Checkpoint, observe: Callable[[int], Record]
    ) -> list[Record]:
        """Phase B. Each epoch's `loss`, and what `observe` makes of the epochs done so far."""
        tensors = [*self.network.module.parameters(), *self.scaffold.values()]
        optimizer = AdamW([each for each in tensors if each.requires_grad], plan.rate, fused=True)

        def epoch(number: int) -> Record:
            mean = _descend(optimizer, partial(self._loss, plan), plan.batches(number))
            return {"loss": mean, **observe(number + 1)}

        return checkpoint.run(epoch, len(plan.orders), optimizer, tensors)

    def _loss(self, plan: TrainingPlan, rows: Indices) -> Tensor:
        return masked_loss(self.network, plan.tokens[rows], plan.mask[rows], self.scaffold)

    def weight_change(self) -> tuple[list[float], float]:
        """How far each block's weights have moved (L2), and the root mean square for one weight."""
        blocks = change_norms(self.network, self.original, vectors=True)
        changes = [float(np.linalg.norm(norms[:, 0])) for norms in blocks]
        count = sum(each.numel() for block in self.network.blocks for each in block.parameters())
        return changes, float(np.linalg.norm(changes) / np.sqrt(count))


def _descend(
    optimizer: Optimizer, loss: Callable[[Indices], Tensor], batches: list[Indices]
) -> float:
    losses = []
    for rows in batches:
        (value := loss(rows)).backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(value.detach())
    if not np.isfinite(mean := torch.stack(losses).mean().item()):
        raise ModelError(f"the training loss became {mean}; lower the learning rate")
    return mean


def _require_precision(network: Network) -> None:
    if network.dtype.itemsize < 4:
        raise ModelError("half precision rounds small training steps away; use --dtype=float32")
