"""How far apart two networks' weights are."""

import numpy as np
import torch
from numpy.typing import NDArray

from claimtest.errors import ModelError
from claimtest.models.network import Network


@torch.no_grad()
def change_norms(network: Network, base: Network, *, vectors: bool) -> list[NDArray[np.float64]]:
    """For each block, the norm of each matrix's change and that of its base: (matrices, 2).

    With `vectors`, biases and gains count too.
    """
    ours, theirs = (
        [{n: w for n, w in block.named_parameters() if vectors or w.ndim > 1} for block in blocks]
        for blocks in (network.blocks, base.blocks)
    )
    shapes = [[{name: w.shape for name, w in block.items()} for block in x] for x in (ours, theirs)]
    if shapes[0] != shapes[1]:
        raise ModelError(
            "the two models' blocks differ in number or shape, so their weights cannot be "
            "compared; representation-similarity compares any two models"
        )

    def norms(new: torch.Tensor, old: torch.Tensor) -> list[float]:
        old = old.to(new.device, torch.float32)
        return [float(each.square().sum().sqrt()) for each in (new - old, old)]

    return [
        np.array([norms(block[name], other[name]) for name in block])
        for block, other in zip(ours, theirs, strict=True)
    ]
