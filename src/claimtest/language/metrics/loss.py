from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from claimtest.engine.seen import Seen
from claimtest.errors import DataError
from claimtest.language.metrics.base import OfOutput, Scorer, metric
from claimtest.language.positions import Positions
from claimtest.language.sequences import Sequences
from claimtest.language.stage import Scene

if TYPE_CHECKING:
    from torch import Tensor


@metric("loss")
class Loss(OfOutput):
    """The mean next-token cross-entropy over the prompt, in nats."""

    positions: Positions = "all"
    """The tokens that are predicted, each from those before it. Nothing predicts the first."""

    def scorer(self, scene: Scene, fit: int) -> Scorer:
        sequences = Sequences.of(scene.model, scene.data)
        where = np.pad(sequences.where(self.positions)[:, 1:], [(0, 0), (0, 1)])
        if len(lacking := scene.data.origins[~where.any(axis=1)]):
            raise DataError(f"{lacking[0]}: a loss needs a token after the first; see `bos`")
        targets = np.array([sequences.tokens[row][at + 1] for row, at in np.argwhere(where)])

        def losses(logits: Tensor, seen: Seen) -> Tensor:
            return logits.logsumexp(dim=-1) - logits.gather(1, seen.pick(targets)[:, None])[:, 0]

        return Scorer(sequences, where, lambda seen: seen.predicted(losses))
