"""What one phase of training is given. It describes work, and imports no torch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from claimtest.spec.tokens import Indices


@dataclass(frozen=True)
class TrainingPlan:
    tokens: Indices
    """(passages, length)"""
    mask: NDArray[np.bool_]
    """(passages, length - 1): the positions whose prediction of the next token is in the loss."""
    orders: Indices
    """(epochs, passages): the order in which each epoch takes the passages."""
    batch: int
    rate: float

    def batches(self, epoch: int) -> list[Indices]:
        """Each step's passages. A batch with no masked position has no loss, and so no step."""
        order = self.orders[epoch]
        cut = np.split(order, range(self.batch, len(order), self.batch))
        return [rows for rows in cut if self.mask[rows].any()]
