"""The trajectory paper's actuator, and the few numbers read after it. Importing needs no torch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claimtest.engine.changes import Operand, scalars, tensor_like, vectors
from claimtest.engine.requests import Read, Rows
from claimtest.spec.tokens import Indices

if TYPE_CHECKING:
    from torch import Tensor

    from claimtest.engine.changes import Change
    from claimtest.models.network import Network

# Whole-vocabulary logits for this many rows take 260 MB on the largest vocabularies.
LOGIT_ROWS = 256


@dataclass(frozen=True)
class Operator:
    """A low-rank affine map: (x - centre) @ down @ up + offset."""

    centre: NDArray[Any]
    down: NDArray[Any]
    up: NDArray[Any]
    offset: NDArray[Any]

    def __call__(self, x: Any) -> Any:
        return (x - self.centre) @ self.down @ self.up + self.offset


def transition(operator: Operator) -> Change:
    """The operator's image of the block's input, in place of the block's output."""

    def change(states: Tensor, _rows: Rows, block_input: Tensor) -> Tensor:
        parts: list[Any] = [tensor_like(part, states) for part in vars(operator).values()]
        return Operator(*parts)(block_input)

    return change


def skip(_states: Tensor, _rows: Rows, block_input: Tensor) -> Tensor:
    """The block's input in place of its output, as if the block were not there."""
    return block_input


def actuate(target: Change, weight: Operand, direction: Operand, dose: Operand) -> Change:
    """Blend the states towards `target`, then add `dose` of their deviation along `direction`.

    The deviation is the sample standard deviation over a blended state's coordinates.
    """

    def change(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
        share = scalars(weight, rows, states)
        blended = (1 - share) * states + share * target(states, rows, block_input)
        length = scalars(dose, rows, states) * blended.std(dim=-1, keepdim=True)
        return blended + length * vectors(direction, rows, states)

    return change


def gauged(change: Change, moved: NDArray[Any], growth: NDArray[Any]) -> Change:
    """`change`, writing down for each case |new - old| in `moved` and |new| / |old| in `growth`."""

    def watched(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
        changed = change(states, rows, block_input)
        before = states.to(changed)
        moved[rows.case] = (changed - before).norm(dim=-1).cpu().numpy()
        growth[rows.case] = (changed.norm(dim=-1) / before.norm(dim=-1)).cpu().numpy()
        return changed

    return watched


@dataclass(frozen=True)
class Readout:
    """Reduces a case to: its output margin, its top token, then its margin at each of `window`."""

    network: Network
    window: list[int]
    answers: Indices
    """(prompts, 2): the two tokens whose difference is the margin."""
    top: bool
    """Whether to find the top token, which costs the whole vocabulary's logits. Else it is -1."""

    @property
    def read(self) -> Read:
        return Read([*self.window, len(self.network.blocks) - 1], reduce=self._reduce)

    def of_states(self, states: NDArray[Any]) -> NDArray[Any]:
        """The same numbers from every block's output, (prompts, layers, width)."""
        import torch

        network, every = self.network, np.arange(len(states))
        chosen = torch.as_tensor(states[:, self.read.layers]).to(network.device, network.dtype)
        with torch.no_grad():
            return self._reduce(chosen, Rows(every, every, every)).cpu().numpy()

    def _reduce(self, states: Tensor, rows: Rows) -> Tensor:
        import torch

        network, dtype = self.network, torch.promote_types(states.dtype, torch.float32)
        pairs = torch.as_tensor(self.answers[rows.prompt], device=network.head.weight.device)
        window, last = states[:, :-1], states[:, -1]
        if self.window[-1] == len(network.blocks) - 1:
            # As in `hidden_states`, which the paper reads, the last state has been normed.
            normed = network.final_norm(window[:, -1:]).to(window)
            window = torch.cat([window[:, :-1], normed], dim=1)
        first, second = network.head.weight[pairs].to(states.device, dtype).unbind(dim=1)
        margins = torch.einsum("rld,rd->rl", window.to(dtype), first - second)
        size = LOGIT_ROWS if self.top else len(last)
        parts = map(self._output, last.split(size), pairs.split(size))
        return torch.cat([torch.cat(list(parts)).to(margins), margins], dim=1)

    def _output(self, last: Tensor, pairs: Tensor) -> Tensor:
        import torch

        tokens, places = (None, pairs) if self.top else pairs.unique(return_inverse=True)
        logits = self.network.logits(last, tokens)
        dtype = torch.promote_types(logits.dtype, torch.float32)
        first, second = logits.gather(1, places.to(logits.device)).to(dtype).unbind(dim=1)
        top = logits.argmax(dim=-1).to(dtype) if self.top else torch.full_like(first, -1)
        return torch.stack([first - second, top], dim=1)
