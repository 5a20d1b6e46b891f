"""The trajectory paper's actuator, and the few numbers read after it. Importing needs no torch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claimtest.engine.changes import Operand, scalars, tensor_like, vectors
from claimtest.engine.model import Model
from claimtest.engine.requests import Intervention, Read, Rows
from claimtest.spec.tokens import Indices

if TYPE_CHECKING:
    from torch import Tensor

    from claimtest.engine.changes import Change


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


class Gauge:
    """Writes down |new - old| and |new| / |old| for each case of an edit.

    They stay on the device until they are asked for, so that no pass waits for the host.
    """

    def __init__(self, cases: int) -> None:
        self._values = np.zeros((2, cases), np.float32)
        self._waiting: list[tuple[Indices, Tensor]] = []

    def on(self, change: Change) -> Change:
        import torch

        def watched(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
            changed = change(states, rows, block_input)
            before = states.to(changed)
            moved, new, old = (each.norm(dim=-1) for each in (changed - before, changed, before))
            self._waiting.append((rows.case, torch.stack([moved, new / old])))
            return changed

        return watched

    @property
    def values(self) -> NDArray[Any]:
        """(2, cases): how far each moved, and how much it grew."""
        import torch

        if self._waiting:
            cases, found = zip(*self._waiting, strict=True)
            self._values[:, np.concatenate(cases)] = torch.cat(found, dim=1).numpy(force=True)
            self._waiting = []
        return self._values


def unedited_states(model: Model, tokens: list[list[int]], first_edited: int) -> NDArray[Any]:
    """Every block's output, (prompts, layers, width). The pass is kept for `Readout.under`."""
    return model.capture(tokens, Read(range(model.shape.depth)), keep_from=first_edited)


@dataclass(frozen=True)
class Readout:
    """Reduces a case to: its output margin, its top token, then its margin at each of `window`."""

    model: Model
    window: list[int]
    answers: Indices
    """(prompts, 2): the two tokens whose difference is the margin."""
    top: bool
    """Whether to find the top token, which costs the whole vocabulary's logits. Else it is -1."""

    @property
    def read(self) -> Read:
        return Read([*self.window, self.model.shape.depth - 1], reduce=self._reduce)

    def under(self, tokens: list[list[int]], interventions: list[Intervention]) -> NDArray[Any]:
        """The numbers of every case of each intervention in turn."""
        return np.concatenate(self.model.intervene(tokens, interventions, self.read))

    def of_states(self, states: NDArray[Any]) -> NDArray[Any]:
        """The same numbers from every block's output, (prompts, layers, width)."""
        import torch

        network, every = self.model.network, np.arange(len(states))
        chosen = torch.as_tensor(states[:, self.read.layers]).to(network.device, network.dtype)
        with torch.no_grad():
            return self._reduce(chosen, Rows(every, every, every)).cpu().numpy()

    def _reduce(self, states: Tensor, rows: Rows) -> Tensor:
        import torch

        from claimtest.engine.readout import over_logits

        network, dtype = self.model.network, torch.promote_types(states.dtype, torch.float32)
        pairs = torch.as_tensor(self.answers[rows.prompt], device=network.head.weight.device)
        window, last = states[:, :-1], states[:, -1]
        if self.window[-1] == len(network.blocks) - 1:
            # As in `hidden_states`, which the paper reads, the last state has been normed.
            normed = network.final_norm(window[:, -1:]).to(window)
            window = torch.cat([window[:, :-1], normed], dim=1)
        first, second = network.head.weight[pairs].to(states.device, dtype).unbind(dim=1)
        margins = torch.einsum("rld,rd->rl", window.to(dtype), first - second)
        tokens, places = pairs.unique(return_inverse=True)

        def output(logits: Tensor, some: slice) -> Tensor:
            columns = (pairs if self.top else places)[some].to(logits.device)
            goal, rival = logits.gather(1, columns).unbind(dim=1)
            top = logits.argmax(dim=-1).to(goal) if self.top else torch.full_like(goal, -1)
            return torch.stack([goal - rival, top], dim=1)

        outputs = over_logits(network, last, output, None if self.top else tokens.tolist())
        return torch.cat([outputs, margins], dim=1)
