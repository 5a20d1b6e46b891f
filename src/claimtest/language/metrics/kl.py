from __future__ import annotations

from typing import TYPE_CHECKING

from claimtest.engine.seen import Seen
from claimtest.language.metrics.base import OfNextToken, metric

if TYPE_CHECKING:
    from torch import Tensor


@metric("kl")
class Divergence(OfNextToken):
    """KL(unedited ‖ edited) of the next token, in nats."""

    compares = True

    def of(self, logits: Tensor, seen: Seen) -> Tensor:
        if (unedited := seen.unedited) is None:
            return logits[:, 0] * 0
        own = unedited.predicted(lambda logits, _: logits).log_softmax(dim=-1)
        return (own.exp() * (own - logits.log_softmax(dim=-1))).sum(dim=-1)
