"""Models with random weights. They are drawn with NumPy, since torch's vary with the CPU."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from transformers.initialization import no_init_weights

from claimtest.models.kinds import maker

SLICE = 2**20
"""A tensor of more numbers is drawn in slices, each from its own stream, on every core."""


def _draw(tensor: Tensor, rng: np.random.Generator, mean: float, std: float) -> Tensor:
    flat = tensor.detach().view(-1) if tensor.is_contiguous() else tensor.new_empty(tensor.numel())

    def fill(part: Tensor, own: np.random.Generator) -> None:
        values = own.standard_normal(len(part), np.float32)
        values *= np.float32(std)
        values += np.float32(mean)
        part.copy_(torch.from_numpy(values))

    if len(parts := flat.split(SLICE)) == 1:
        fill(flat, rng)
    else:
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            [*pool.map(fill, parts, rng.spawn(len(parts)))]
    with torch.no_grad():  # This costs nothing if `flat` is the tensor's own memory.
        return tensor.copy_(flat.view(tensor.shape))


class _NumpyNormals(TorchFunctionMode):
    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__()
        self.rng = rng

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if getattr(func, "__name__", "") != "normal_":
            return func(*args, **(kwargs or {}))
        given = {**dict(zip(("tensor", "mean", "std"), args, strict=False)), **(kwargs or {})}
        return _draw(given["tensor"], self.rng, given.get("mean", 0.0), given.get("std", 1.0))


def untrained(config: Any, seed: int, **options: Any) -> Any:
    """The architecture as it stands before training, under its own initialisation scheme."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)  # For the few draws that are not normal.
        with no_init_weights():
            module = maker(config).from_config(config, **options)
        with _NumpyNormals(np.random.default_rng(seed)):
            module.init_weights()
    return module


def roughened(config: Any, seed: int, **options: Any) -> Any:
    """Random weights that expose faults: large matrices, and norms and biases that matter.

    Under the usual initialisation, norming twice or dropping a cap barely moves the logits.
    """
    module = untrained(config, seed, **options)
    rng = np.random.default_rng([seed, 1])
    for weight in module.parameters():
        if weight.ndim == 1:
            _draw(weight, rng, round(float(weight.detach().mean())), 0.2)
        else:
            _draw(weight, rng, 0.0, config.hidden_size**-0.5)
    return module
