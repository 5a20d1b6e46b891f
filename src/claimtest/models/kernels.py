"""Quicker ways to compute what a stock module computes."""

import ctypes
import platform
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from claimtest.models.precision import agree, forbid_shortcuts

FEWEST_WEIGHTS = 2**17
"""For a smaller matrix, oneDNN takes longer to start than it saves."""


def speed_up(module: nn.Module) -> None:
    """Swap GPT-2's GELU, written as eight tensor operations, for the same function in one; and
    let each large linear layer use `linear`."""
    for parent in module.modules():
        for name, child in parent.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(parent, name, nn.GELU(approximate="tanh"))
        if type(parent) in _QUICKER and parent.weight.numel() >= FEWEST_WEIGHTS:  # type: ignore[operator]
            parent.__class__ = _QUICKER[type(parent)]
            _keep_freed_memory()


@cache
def _keep_freed_memory() -> None:
    """glibc returns a block's activations to the system at once, and the next block must fault
    them all in again. That is up to a fifth of a pass, and this lets it keep 256 MB instead."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold, set_option = -1, -3, ctypes.CDLL(None).mallopt
        set_option(trim_threshold, 2**28)
        set_option(mmap_threshold, 2**25)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight.T + bias`, by the quicker of torch's two libraries. Gradients flow."""
    plain = x.is_cpu and x.dtype == weight.dtype == torch.float32 and type(weight) in _PLAIN
    if plain and x.numel() and weight.numel() >= FEWEST_WEIGHTS and _onednn_is_quicker():
        graded = torch.is_grad_enabled() and any(
            each is not None and each.requires_grad for each in (x, weight, bias)
        )
        return _Product.apply(x, weight, bias) if graded else _onednn(x, weight, bias)
    return nn.functional.linear(x, weight, bias)


@cache
def _onednn_is_quicker() -> bool:
    """MKL, torch's default, keeps its widest instructions for Intel's processors.

    On an AMD processor with AVX-512 it runs at half of oneDNN's rate.
    """
    cpu = torch.cpu.get_capabilities()
    both = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    if not (both and cpu.get("avx512_f") and "AMD" in str(cpu.get("cpu_name"))):
        return False
    # oneDNN can be told to round to bfloat16, and cannot be told otherwise once it has run.
    forbid_shortcuts()
    x = torch.arange(1.0, 1 + 128 * 128, dtype=torch.float32, device="cpu").sin().view(128, 128)
    return agree(_onednn(x, x, None), x @ x.T, 1e-5)


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    # It reads a bias as if it had no gaps, and is slow on a matrix that has some.
    bias = None if bias is None else bias.contiguous()
    weight = weight if weight.is_contiguous() or weight.T.is_contiguous() else weight.contiguous()
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x if weight.requires_grad else None, weight)
        # The library returns a view, which a model could not then change in place.
        return _onednn(x, weight, bias).detach()

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight), flat = ctx.saved_tensors, slope.reshape(-1, slope.shape[-1])
        of_x, of_weight, of_bias = ctx.needs_input_grad
        return (
            linear(slope, weight.T) if of_x else None,
            linear(flat.T, x.reshape(len(flat), -1).T) if of_weight else None,
            flat.sum(dim=0) if of_bias else None,
        )


class _Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias)


class _Conv1D(Conv1D):  # type: ignore[misc]
    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight.T, self.bias)


_QUICKER: dict[type, type[nn.Module]] = {nn.Linear: _Linear, Conv1D: _Conv1D}
_PLAIN = Tensor, nn.Parameter
