"""How near a forward pass comes to the machine's rate of matrix multiplication."""

from time import perf_counter

import torch
from torch import nn

from benchmarks.contest import Figure
from benchmarks.prompts import Prompts, distinct_tokens
from claimtest.models.kernels import linear
from claimtest.models.network import Network

TARGET = 0.8


def matmul_rate(device: torch.device) -> float:
    """Operations a second, at best, of a product of large square matrices, in either library."""
    size = 2048 if device.type == "cpu" else 8192
    matrix, seconds = torch.ones(size, size, device=device), []
    for multiply in (torch.mm, linear) * 4:
        start = perf_counter()
        multiply(matrix, matrix)[0, 0].item()
        seconds.append(perf_counter() - start)
    return 2 * size**3 / min(seconds)


def needed_operations(network: Network, prompts: Prompts) -> int:
    """The weights' multiplications and additions that the last tokens' states depend on.

    A shared prefix counts once. After the last block's attention, only the last tokens count.
    """
    last = len(network.blocks) - 1
    late = sum(map(_weights, network.anatomy.tokenwise(last)))
    early = sum(map(_weights, network.blocks)) - late
    return 2 * (early * distinct_tokens(prompts) + late * len(prompts))


def _weights(module: nn.Module | None) -> int:
    return sum(weight.numel() for weight in module.parameters() if weight.ndim > 1) if module else 0


def matmul_share(network: Network, prompts: Prompts, seconds: float) -> Figure:
    ours, machine = needed_operations(network, prompts) / seconds, matmul_rate(network.device)
    return Figure(
        "share of the machine's matmul rate",
        f"{ours / machine:.0%}",
        f"{TARGET:.0%}",
        ours / machine >= TARGET,
        f"{ours / 1e9:.1f} of {machine / 1e9:.1f} GFLOP/s; a shared prefix counts once",
    )
