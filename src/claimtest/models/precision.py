"""Arithmetic as exact as the dtype says, and what counts as equal in it."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map

HALF = (torch.float16, torch.bfloat16)

SHORT, LONG = 1e-4, 1e-3
"""The largest error, as a share of a vector's length, that counts as float32's rounding: on a
prompt of a few tokens, and on any. Pythia's rounding reaches a quarter of the second."""


def forbid_shortcuts() -> None:
    """Turn off TF32 and bfloat16 products, which a variable or another library can turn on."""
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
    os.environ["ONEDNN_DEFAULT_FPMATH_MODE"] = "STRICT"
    torch.set_float32_matmul_precision("highest")
    torch.backends.cudnn.allow_tf32 = False
    backends: Any = torch.backends
    backends.fp32_precision = "ieee"


def agree(found: Tensor, expected: Tensor, tolerance: float = SHORT) -> bool:
    """Whether each vector, along the last axis, equals its counterpart up to rounding."""
    if found.shape != expected.shape:
        return False
    error = (found.to(expected.device) - expected).norm(dim=-1)
    return bool((error <= tolerance * expected.norm(dim=-1)).all())


def in_float32(half: bool) -> AbstractContextManager[object]:
    """Compute in float32, if the model's weights are of `half` precision.

    Half precision rounds so coarsely that a wrong layout looks right, so checks run under this.
    Each weight is widened only while it is used, and the model needs no more memory.
    """
    return _Widening() if half else nullcontext()


class _Widening(TorchFunctionMode):
    # These pick from a weight or describe it. Widening all of it first would be a waste.
    PICKING = frozenset({"embedding", "__getitem__"})
    DESCRIBING = frozenset({"__get__", "size", "dim", "numel", "is_floating_point"})

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name in self.DESCRIBING:
            return func(*args, **kwargs)
        if name not in self.PICKING:
            args, kwargs = tree_map(_widened, (args, kwargs))
        result = func(*args, **kwargs)
        return _widened(result) if isinstance(result, Tensor) else result


def _widened(value: Any) -> Any:
    if isinstance(value, Tensor) and value.dtype in HALF:
        return value.float()
    return torch.float32 if isinstance(value, torch.dtype) and value in HALF else value
