from __future__ import annotations

from typing import TYPE_CHECKING

from claimtest.language.metrics.base import OfStates, metric

if TYPE_CHECKING:
    from torch import Tensor


@metric("norm")
class Norm(OfStates):
    """The length of the state at a place; of several layers or heads, their mean length."""

    def of(self, states: Tensor) -> Tensor:
        return states.norm(dim=-1)
