from __future__ import annotations

from typing import TYPE_CHECKING

from claimtest.engine.seen import Seen
from claimtest.language.metrics.base import OfNextToken, metric

if TYPE_CHECKING:
    from torch import Tensor


@metric("entropy")
class Entropy(OfNextToken):
    """The entropy of the next token, in nats."""

    def of(self, logits: Tensor, seen: Seen) -> Tensor:
        chances = logits.softmax(dim=-1)
        return -chances.xlogy(chances).sum(dim=-1)
