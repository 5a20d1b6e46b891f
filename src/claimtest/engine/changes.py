"""The usual `Edit.change` functions. They take NumPy arrays, and building one imports no torch.

An operand is shared by every edited row, unless `by_case` or `by_prompt` wraps it:

    Edit(block, add(by_case(directions, index=draw_of_case), dose=by_case(doses)))
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claimtest.engine.requests import Rows
from claimtest.errors import ModelError
from claimtest.spec.tokens import Indices

if TYPE_CHECKING:
    from torch import Tensor

    Change = Callable[[Tensor, Rows, Tensor], Tensor]

Lookup = Callable[[Rows], NDArray[Any]]
"""Gives a value for each row."""
Operand = ArrayLike | Lookup


@dataclass(frozen=True)
class _Table:
    """A lookup whose rows share a few values, which are each prepared and copied only once."""

    values: NDArray[Any]
    key: Literal["case", "prompt"]
    index: Indices | None

    def numbers(self, rows: Rows) -> Indices:
        own: Indices = getattr(rows, self.key)
        return own if self.index is None else self.index[own]

    def __call__(self, rows: Rows) -> NDArray[Any]:
        return self.values[self.numbers(rows)]


def by_case(values: ArrayLike, index: Indices | None = None) -> Lookup:
    """Case c takes `values[c]`, or `values[index[c]]`, which lets many cases share few values."""
    return _Table(np.asarray(values), "case", index)


def by_prompt(values: ArrayLike, index: Indices | None = None) -> Lookup:
    """Every case of prompt p takes `values[p]`, or `values[index[p]]`."""
    return _Table(np.asarray(values), "prompt", index)


def add(vector: Operand, dose: Operand = 1.0) -> Change:
    """states + dose * vector"""

    def change(states: Tensor, rows: Rows, _input: Tensor) -> Tensor:
        return states + scalars(dose, rows, states) * vectors(vector, rows, states)

    return change


def replace(target: Operand) -> Change:
    """`target` in place of the states, as in activation patching or mean ablation."""
    return lambda states, rows, _input: vectors(target, rows, states).expand_as(states)


def blend(target: Operand, weight: Operand) -> Change:
    """(1 - weight) * states + weight * target"""

    def change(states: Tensor, rows: Rows, _input: Tensor) -> Tensor:
        share = scalars(weight, rows, states)
        return (1 - share) * states + share * vectors(target, rows, states)

    return change


def project_out(directions: Operand, centre: Operand | None = None) -> Change:
    """Remove a direction (width,) or the span of several (count, width), of any length or angle.

    Within that span the states become zero, or equal to `centre`.
    """
    axes: Operand
    if isinstance(directions, _Table):
        axes = _Table(_orthonormal(directions.values), directions.key, directions.index)
    elif callable(directions):
        axes = lambda rows: _orthonormal(directions(rows))  # noqa: E731
    else:
        axes = _orthonormal(np.asarray(directions)[None])[0]
    return within(axes, scale(0) if centre is None else replace(centre))


def _orthonormal(spans: NDArray[Any]) -> NDArray[Any]:
    given = spans[:, None] if spans.ndim == 2 else spans
    _, lengths, found = np.linalg.svd(given.astype(np.float64), False)
    # Directions often come in float32, whose rounding must not count as one more dimension.
    return found * (lengths > 1e-6 * lengths[:, :1])[..., None]


def within(axes: Operand, change: Change) -> Change:
    """`change`, in just the span of orthonormal axes (count, width). The remainder stays."""

    def confined(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
        _require_width((span := _for_rows(axes, rows, states))[:, 0], states)
        moved = (change(states, rows, block_input) - states).to(span)
        if len(span) == 1:
            return states + moved @ span[0].T @ span[0]
        return states + (moved[:, None] @ span.mT @ span)[:, 0]

    return confined


def at_first_token(first: Change, later: Change) -> Change:
    """One change for the rows at a prompt's first token, and another for the rest."""

    def change(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
        changed = later(states, rows, block_input).clone()
        if len(own := np.flatnonzero(rows.position == 0)):
            changed[own] = first(states[own], rows.take(own), block_input[own])
        return changed

    return change


def scale(factor: float) -> Change:
    return lambda states, _rows, _input: factor * states


def skip(_states: Tensor, _rows: Rows, block_input: Tensor) -> Tensor:
    """The block's input in place of its output, as if the block were not there."""
    return block_input


def scalars(operand: Operand, rows: Rows, states: Tensor) -> Tensor:
    """An operand as (rows or 1, 1), for a change of your own."""
    values = _for_rows(operand, rows, states)
    if values.ndim != 1:
        raise ModelError(
            f"a dose or weight must be one number, not an array of shape {(*values.shape[1:],)}; "
            "wrap an array in by_case or by_prompt"
        )
    return values[:, None]


def vectors(operand: Operand, rows: Rows, states: Tensor) -> Tensor:
    """An operand as (rows or 1, width), for a change of your own."""
    _require_width(values := _for_rows(operand, rows, states), states)
    return values


def tensor_like(values: NDArray[Any], states: Tensor) -> Tensor:
    """`values` beside `states`, in at least float32: a half-precision edit rounds only once."""
    import torch

    dtype = torch.promote_types(states.dtype, torch.float32)
    return torch.tensor(np.ascontiguousarray(values), dtype=dtype, device=states.device)


def _for_rows(operand: Operand, rows: Rows, states: Tensor) -> Tensor:
    """(rows or 1, ...), beside `states`."""
    if not isinstance(operand, _Table):
        given = operand(rows) if callable(operand) else np.asarray(operand)[None]
        return tensor_like(given, states)
    used, which = np.unique(operand.numbers(rows), return_inverse=True)
    values = tensor_like(operand.values[used], states)
    return values if len(used) == 1 else values[which]


def _require_width(values: Tensor, states: Tensor) -> None:
    if values.shape[1:] != states.shape[1:]:
        raise ModelError(
            f"an edit's vector has shape {(*values.shape[1:],)}, but the states there have "
            f"width {states.shape[1]}; wrap an array of vectors in by_case or by_prompt"
        )
