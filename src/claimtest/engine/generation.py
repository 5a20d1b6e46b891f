"""Continue prompts under edits, in batches, through the model's own `generate` and its cache."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import GenerationConfig, LogitsProcessorList, TopPLogitsWarper

from claimtest.engine import plain
from claimtest.engine.cases import attach, require_finite
from claimtest.engine.memory import shrinking, succeeds
from claimtest.engine.requests import Edit, Intervention, Rows
from claimtest.engine.twins import Twins
from claimtest.models.hooks import setting
from claimtest.models.network import Network
from claimtest.models.precision import LONG, agree, in_float32
from claimtest.models.sites.heads import INPUTS
from claimtest.spec.tokens import Indices, Tokens

ENDED = -1
"""Stands for each token after a continuation's end."""
CACHED = 4
"""A batch's cache holds this many times the tokens of one forward pass."""


@dataclass(frozen=True)
class Decoding:
    steps: int
    stops: Sequence[int]
    temperature: float = 0
    top_p: float = 1
    chances: NDArray[Any] | None = None
    """For sampling: a uniform draw for each prompt and step, which every case of it shares."""


def generate(
    network: Network, prompts: Sequence[Tokens], intervention: Intervention, decoding: Decoding
) -> Indices:
    """Each case's new tokens: (cases, steps). The edits' masks must reach over those too."""
    given = intervention.prompts
    prompt = np.arange(len(prompts)) if given is None else np.asarray(given)
    lengths = np.array([len(each) for each in prompts])[prompt]
    firsts = np.zeros_like(prompt) if intervention.firsts is None else intervention.firsts
    found = np.full((len(prompt), decoding.steps), ENDED)

    if network.generates and not network.has_checked("generation", ()):
        with in_float32(network.half):
            network.generates = bool(succeeds(partial(_generates, network)))
        if network.generates:
            network.mark_checked("generation", ())

    def work(cases: Indices) -> None:
        batch = _Batch(network, decoding, cases, prompt[cases], lengths[cases], firsts[cases])
        made = batch.run([prompts[each] for each in prompt[cases]], intervention.edits)
        ended = np.isin(made, decoding.stops)
        found[cases, : made.shape[1]] = np.where(ended.cumsum(axis=1) > ended, ENDED, made)

    plan = partial(_batches, network, lengths + decoding.steps)
    # The cases of one prompt share the most work, so they go in one batch.
    order = np.argsort(prompt, kind="stable")
    shrinking(network, order, plan, lambda cases: lengths[cases].sum(), work)
    return found


@torch.no_grad()
def _generates(network: Network) -> bool:
    """Whether its own `generate`, with a cache and any padding, has its forward pass's logits."""
    every = np.arange(2)
    prompts = [network.sample, network.sample[: 3 if _pads(network) else None][::-1]]
    lengths = np.array([*map(len, prompts)])
    batch = _Batch(network, Decoding(3, []), every, every, lengths, lengths)
    made = batch.run(prompts, []).tolist()
    whole = [[*prompt, *own[:-1]] for prompt, own in zip(prompts, made, strict=True)]
    expected = torch.stack([network.forward(input_ids=[each])[0, -1] for each in whole])
    return batch.logits is not None and agree(batch.logits, expected, LONG)


def _pads(network: Network) -> bool:
    """Only a model that a tree can run is known to heed both positions and a mask."""
    return network.mode == "tree" and network.generates


def _batches(network: Network, lengths: Indices, cases: Indices) -> list[Indices]:
    own = lengths[cases]
    groups = [cases] if _pads(network) else [cases[own == n] for n in np.unique(own)[::-1]]
    return [batch for group in groups for batch in plain.batches(network, lengths, group, CACHED)]


@dataclass
class _Batch:
    network: Network
    decoding: Decoding
    cases: Indices
    prompt: Indices
    lengths: Indices
    firsts: Indices
    """The first position that each case edits."""
    step: int = 0
    logits: Tensor | None = None
    """Those of the latest step."""

    @torch.no_grad()
    def run(self, prompts: Sequence[Tokens], edits: Sequence[Edit]) -> Indices:
        network, longest = self.network, self.lengths.max()
        real = np.arange(longest) >= (longest - self.lengths)[:, None]
        ids = np.zeros(real.shape, np.intp)
        ids[real] = np.concatenate(prompts)
        # A checkpoint's own settings, such as a penalty on repeats, are no part of the claim.
        config = GenerationConfig(
            max_new_tokens=self.decoding.steps,
            eos_token_id=[*self.decoding.stops] or None,
            pad_token_id=0,
            # The cache takes keys and values before an edit could reach them.
            use_cache=not any(edit.site in INPUTS for edit in edits),
        )
        with ExitStack() as stack:
            for edit in edits:
                attach(stack, network, edit, partial(self._edited, edit))
            if not network.generates:
                return self._without_a_cache(torch.as_tensor(ids, device=network.device))
            if _pads(network) and config.use_cache:
                start = min([len(network.blocks), *(edit.start for edit in edits)])
                twins = Twins(self.lengths, self.firsts, self.decoding.stops)
                stack.enter_context(twins.spared(network, start))
            stack.enter_context(setting(network.module, "generation_config", config))
            stack.enter_context(network.running())
            made = network.module.generate(
                input_ids=torch.as_tensor(ids, device=network.device),
                attention_mask=torch.as_tensor(real, device=network.device).long(),
                logits_processor=LogitsProcessorList([self]),
            )
        return made[:, longest:].numpy(force=True)

    def _without_a_cache(self, ids: Tensor) -> Indices:
        for _ in range(self.decoding.steps):
            scores = self(ids, self.network.forward(input_ids=ids)[:, -1].float())
            ids = torch.cat([ids, scores.argmax(dim=-1, keepdim=True).to(ids.device)], dim=1)
        return ids[:, -self.decoding.steps :].numpy(force=True)

    def _edited(self, edit: Edit, count: int) -> tuple[Rows, Indices]:
        """A pass over `count` tokens holds the last few of each case."""
        held = count // len(self.cases)
        position = (self.lengths + self.step)[:, None] - held + np.arange(held)
        chosen = np.asarray(edit.positions)[self.prompt[:, None], position.clip(0)] & (
            position >= 0
        )
        local = chosen.nonzero()[0]
        return Rows(self.cases[local], self.prompt[local], position[chosen]), np.flatnonzero(chosen)

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        """Leaves the greedy choice only the token that the sample falls on."""
        how, self.step, self.logits = self.decoding, self.step + 1, scores
        require_finite(scores.amax(dim=-1))
        if how.chances is None:
            return scores
        scores = scores / max(how.temperature, 1e-6)
        scores = TopPLogitsWarper(how.top_p)(input_ids, scores) if how.top_p < 1 else scores
        sums: Tensor = scores.softmax(dim=-1).cumsum(dim=-1)
        drawn = sums.new_tensor(how.chances[self.prompt, self.step - 1, None]) * sums[:, -1:]
        token = torch.searchsorted(sums, drawn.clamp(min=1e-30))
        return torch.full_like(scores, -torch.inf).scatter_(1, token, 0)
