"""The way from the last MLP's neurons to the logits, which is linear but for the norm's scale.

So one product with the output matrix serves every neuron, where forward passes would need two each.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from claimtest.engine.model import Model
from claimtest.engine.requests import Edit, Intervention, Read
from claimtest.errors import Undecidable
from claimtest.models.kernels import linear
from claimtest.models.precision import LONG, agree, in_float32
from claimtest.stats.estimates import Array

TOKENS_AT_ONCE = 128
CACHED_LOGITS = 2**18
"""How many are worked on together, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class LastMlp:
    writes: Tensor
    """Each neuron's output weights, (neurons, width), centred if the final norm centres."""
    reads: Tensor
    """The output matrix, (vocabulary, width), times the norm's gain. What cannot change a
    probability is taken out: the mean row, and each row's mean if the norm centres."""
    offset: Tensor
    """The logits of a state of zero."""
    centres: bool
    epsilon: float

    @classmethod
    @torch.no_grad()
    def of(cls, model: Model) -> Self:
        network = model.network
        norm, projection = network.final_norm, network.joint(len(network.blocks) - 1, "neurons")
        weights: Any = projection.module.weight
        weights = weights.T if isinstance(projection.module, nn.Linear) else weights
        dtype = torch.promote_types(network.dtype, torch.float32)
        with in_float32(network.half):
            nothing = torch.zeros((1, model.shape.width), dtype=dtype, device=network.device)
            bias, signs = norm(nothing), 1 - 2 * (torch.arange(nothing.numel()) % 2).to(nothing)
            # A norm need not store its gain as it uses it, but shows it on a long state of signs.
            gain = (norm(1e3 * signs[None]) - bias) * signs
            centres = bool((norm(nothing + 1) - bias).abs().max() < 1e-2)
            reads = network.head.weight.to(dtype) * gain
            found = cls(
                _centred(weights.to(dtype), centres),
                _centred(reads.sub_(reads.mean(dim=0)), centres),
                _centred(network.logits(nothing)[0], True),
                centres,
                getattr(norm, "eps", None) or getattr(norm, "variance_epsilon", 0.0),
            )
            found._check(model)
        return found

    def _check(self, model: Model) -> None:
        """Hold the shortcut to the model's own forward pass, with one neuron raised a long way."""
        network, last, every = model.network, model.shape.depth - 1, slice(None)
        prompts, read = [network.sample], Read([last], every)
        before = _centred(self._tensor(model.capture(prompts, read)[:, 0]), self.centres)
        length, neuron = self.writes.norm(dim=1).max(dim=0)
        push = torch.zeros_like(self.writes[:, 0])
        push[neuron] = before[-1].norm() / length
        raised = Edit(last, lambda values, *_: values + push.to(values), every, "neurons")
        after = self._tensor(model.intervene(prompts, [Intervention([raised])], read)[0][:, 0])
        moved = before + push @ self.writes
        logits = (moved / self._size(moved)) @ self.reads.T + self.offset
        if not agree(logits, _centred(network.logits(after), True), LONG):
            raise Undecidable(
                f"in {model.name}, more than the final norm stands between the last MLP and the "
                "logits, such as another norm or a cap."
            )

    def _tensor(self, values: Array) -> Tensor:
        return torch.tensor(values, dtype=self.reads.dtype, device=self.reads.device)

    def _size(self, centred: Tensor) -> Tensor:
        return (centred.square().mean(dim=-1, keepdim=True) + self.epsilon).sqrt()

    @torch.no_grad()
    def loss_changes(self, states: Array, targets: Array, neurons: Array, pushes: Array) -> Array:
        """The absolute change in each token's loss when one neuron's value is pushed.

        states: (tokens, width). neurons: (sets, size). pushes: (tokens, sets, size).
        Returns (2, sets, tokens, size): with the norm's scale free, and then frozen.
        """
        writes = self.writes[neurons.ravel()]
        effects, found = linear(writes, self.reads), []
        for start in range(0, len(states), TOKENS_AT_ONCE):
            rows = slice(start, start + TOKENS_AT_ONCE)
            own = _centred(self._tensor(states[rows]), self.centres)
            push = self._tensor(pushes[rows]).flatten(1)[..., None]
            sizes = self._size(own), self._size(own[:, None] + push * writes)
            for each in zip(linear(own, self.reads), targets[rows], push, *sizes, strict=True):
                found.append(self._changes_at(effects, *each))
        changes = torch.stack(found).cpu().numpy().astype(np.float64)
        return changes.reshape(len(states), 2, *neurons.shape).transpose(1, 2, 0, 3)

    def _changes_at(
        self, effects: Tensor, raw: Tensor, target: int, push: Tensor, size: Tensor, sizes: Tensor
    ) -> Tensor:
        """For one token, from its logits before the norm's scale and bias: (2, neurons)."""

        def chance(unscaled: Tensor, scale: Tensor) -> Tensor:
            logits = torch.addcmul(self.offset, unscaled, 1 / scale)
            return logits.log_softmax(dim=-1)[..., target].clone()

        step, after = max(1, CACHED_LOGITS // len(raw)), []
        for effect, amount, free in zip(
            *(x.split(step) for x in (effects, push, sizes)), strict=True
        ):
            moved = torch.addcmul(raw, effect, amount)
            after.append(torch.stack([chance(moved, free), chance(moved, size)]))
        return (torch.cat(after, dim=1) - chance(raw, size)).abs()

    @torch.no_grad()
    def weak_shares(self, neurons: Array, count: int) -> Array:
        """The share of each neuron's squared output weights in the `count` weakest directions."""
        products = sum(part.double().T @ part.double() for part in self.reads.cpu().split(4096))
        _, axes = np.linalg.eigh(np.asarray(products))
        squares = np.square(self.writes.cpu().numpy()[neurons] @ axes)
        return squares[..., :count].sum(axis=-1) / squares.sum(axis=-1).clip(np.finfo(float).tiny)


def _centred(vectors: Tensor, centres: bool) -> Tensor:
    return vectors - vectors.mean(dim=-1, keepdim=True) if centres else vectors
