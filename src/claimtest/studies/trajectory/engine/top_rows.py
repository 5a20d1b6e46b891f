"""The rows of the output matrix that score states highest, found in chunks on its device.

Beyond the model this holds one chunk of logits and at most one float32 matrix of the head's size.
The chosen rows are never gathered: `embedding_bag` sums them where they lie.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from claimtest.engine.model import Model
from claimtest.models.kernels import linear
from claimtest.progress import track

CHUNK = 2**26
"""The most numbers in a chunk of logits."""
BLOCK = 4096
"""Rows of the output matrix converted or drawn at a time."""


@dataclass(frozen=True)
class Head:
    """An output matrix, or a control that stands in for it."""

    matrix: Tensor
    rotation: Tensor | None = None
    """If set, the head is `matrix @ rotation`, which is never formed."""
    chooser: np.random.Generator | None = None
    """If set, rows are chosen at random and not by their logits."""

    def logits(self, states: NDArray[Any]) -> Iterator[tuple[slice, Tensor]]:
        """Each chunk of `states` (rows, width), with its logits."""
        size = max(1, CHUNK // len(self.matrix))
        for start in track(range(0, len(states), size), "readback"):
            chunk = slice(start, start + size)
            read = torch.tensor(states[chunk]).to(self.matrix)
            turned = read if self.rotation is None else read @ self.rotation.T
            yield chunk, linear(turned, self.matrix)

    def choose(self, logits: Tensor, k: int) -> Tensor:
        """The ids of `k` rows for each state, in rising order."""
        if self.chooser is None:
            return logits.topk(k, sorted=False).indices.sort().values
        drawn = [self.chooser.choice(len(self.matrix), k, replace=False) for _ in logits]
        return torch.tensor(np.sort(drawn), device=logits.device)

    def mean(self, ids: Tensor, scales: Tensor | None = None) -> Tensor:
        """The mean of the rows `ids` (states, k), each times its scale."""
        total = embedding_bag(ids, self.matrix, mode="sum", per_sample_weights=scales)
        return (total if self.rotation is None else total @ self.rotation) / ids.shape[1]


def head_of(model: Model, kind: str, seed: int) -> Head:
    return make_head(model.network.head.weight, kind, np.random.default_rng(seed))


def make_head(weight: Tensor, kind: str, rng: np.random.Generator) -> Head:
    """The head that `kind` names. NumPy draws the controls, so every device gets the same ones."""
    weight = weight.detach()
    count, width = weight.shape

    def normal(rows: int) -> Tensor:
        return torch.from_numpy(rng.standard_normal((rows, width), np.float32)).to(weight.device)

    def built(block: Callable[[Tensor], Tensor]) -> Head:
        matrix = torch.empty_like(weight, dtype=torch.float32)
        for rows in torch.arange(count, device=weight.device).split(BLOCK):
            matrix[rows] = block(rows).float()
        return Head(matrix)

    def blocks() -> Iterator[Tensor]:
        return (block.float() for block in weight.split(BLOCK))

    match kind:
        case "permuted":
            order = torch.tensor(rng.permutation(count), device=weight.device)
            return built(lambda rows: weight[order[rows]])
        case "gaussian":
            lengths = torch.cat([block.norm(dim=1, keepdim=True) for block in blocks()])
            centre = torch.stack([block.sum(0) for block in blocks()]).sum(0) / count
            squares = torch.stack([(block - centre).square().sum(0) for block in blocks()])
            deviation = (squares.sum(0) / count).sqrt()
            return built(lambda rows: _unit(centre + deviation * normal(len(rows))) * lengths[rows])
        case "isotropic":
            length = torch.cat([block.norm(dim=1) for block in blocks()]).mean()
            return built(lambda rows: _unit(normal(len(rows))) * length)
        case "rotated":
            q, r = np.linalg.qr(rng.standard_normal((width, width)))
            rotation = torch.tensor(q * np.sign(np.diag(r)), dtype=torch.float32)
            return Head(weight.float(), rotation.to(weight.device))
        case "random-k":
            return Head(weight.float(), chooser=rng)
    return Head(weight.float())


def _unit(rows: Tensor) -> Tensor:
    return torch.nn.functional.normalize(rows, dim=1)


def top_rows(head: Head, states: NDArray[Any], k: int) -> dict[str, NDArray[Any]]:
    """For each of `states` (rows, width): its `k` ids, their logits, and their rows' two means."""
    found = {
        "ids": np.empty((len(states), k), np.int32),
        "logits": np.empty((len(states), k), np.float32),
        "unit_mean": np.empty(states.shape, np.float32),
        "raw_mean": np.empty(states.shape, np.float32),
    }
    lengths = head.matrix.norm(dim=1)
    inverse_lengths = torch.where(lengths > 0, 1 / lengths, 0)
    for chunk, logits in head.logits(states):
        ids = head.choose(logits, k)
        parts = ids, logits.gather(1, ids), head.mean(ids, inverse_lengths[ids]), head.mean(ids)
        for array, part in zip(found.values(), parts, strict=True):
            array[chunk] = part.cpu().numpy()
    return found


def token_ranks(head: Head, states: NDArray[Any], tokens: NDArray[Any]) -> NDArray[np.int32]:
    """How many rows score above each of `tokens` (rows, n), for that row's state."""
    ranks = np.empty(tokens.shape, np.int32)
    for chunk, logits in head.logits(states):
        own = logits.gather(1, torch.tensor(tokens[chunk], dtype=torch.long, device=logits.device))
        above = [(logits > each[:, None]).sum(dim=1, dtype=torch.int32) for each in own.T]
        ranks[chunk] = torch.stack(above, dim=1).cpu().numpy()
    return ranks
