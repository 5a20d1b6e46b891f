"""One seed of an experiment. Its passages, batches and noise are the same in every arm."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from claimtest.measures.base import Trial
from claimtest.measures.passages import passages
from claimtest.models.tokens import tokenize
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array
from claimtest.stats.vectors import unit
from claimtest.studies.conductor.engine import phases
from claimtest.studies.conductor.engine.phases import Exam, Prompting, Reading, Vectors
from claimtest.studies.conductor.engine.training_plan import TrainingPlan
from claimtest.studies.conductor.params import ScaffoldParams, size_note
from claimtest.studies.conductor.tail import model_notes, passage_length

INITIAL_SPREAD = 0.001
PROMPTS = (
    *("The recipe calls for", "To install the app", "In the second half"),
    *("The weather today is", "A cell divides when", "The new phone has"),
    *("My favourite song is", "The bus stopped at"),
)
"""Openings that have nothing to do with the corpus."""


@dataclass(frozen=True)
class Run:
    trial: Trial
    params: ScaffoldParams
    exam: Exam
    seed: int

    def rng(self, purpose: str) -> np.random.Generator:
        return self.trial.rng(f"{purpose} of run {self.seed}")

    @property
    def scaffold_blocks(self) -> list[int]:
        at = self.params.scaffold_at
        return self.trial.model.layers(self.params.blocks if at is None else at)

    @cached_property
    def tokens(self) -> Indices:
        own = replace(self.trial, seed=int(self.rng("passages").integers(2**31)))
        return passages(own, self.params.passages, self.exam.tokens.shape[1], "train").tokens

    @cached_property
    def mask(self) -> Array:
        entropy = self.trial.model.remember(phases.entropies, self.tokens)
        noise = self.rng("positions").random(entropy.shape)
        score = {"high-entropy": entropy, "low-entropy": -entropy, "random": noise}
        return highest(score[self.params.positions], self.params.percentile)

    def plan(self, phase: str, epochs: int, rate: float) -> TrainingPlan:
        rng = self.rng(f"batches of phase {phase}")
        orders = np.stack([rng.permutation(len(self.tokens)) for _ in range(epochs)])
        return TrainingPlan(self.tokens, self.mask, orders, self.params.batch, rate)

    @cached_property
    def history(self) -> Array:
        """This arm's vectors through phase A: (1 + epochs, blocks, width)."""
        model, params, blocks = self.trial.model, self.params, self.scaffold_blocks
        shape = len(blocks), model.shape.width
        if params.scaffold == "none":
            return np.zeros((1 + params.epochs_a, *shape))
        start = Vectors(blocks, self.rng("vectors").normal(0, INITIAL_SPREAD, shape))
        plan = self.plan("A", params.epochs_a, params.rate_a)
        learned = model.remember(phases.phase_a, start, plan)
        if params.scaffold == "learned":
            return learned
        directions = self.trial.variation(f"vectors of run {self.seed}").standard_normal(shape)
        return unit(directions) * np.linalg.norm(learned, axis=-1, keepdims=True)

    @property
    def vectors(self) -> Vectors:
        """The scaffold that phase A leaves."""
        kept = 0 if self.params.scaffold == "none" else None
        return Vectors(self.scaffold_blocks[:kept], self.history[-1, :kept])

    @cached_property
    def base(self) -> Reading:
        return self.trial.model.remember(phases.baseline, self.exam)

    @cached_property
    def after_a(self) -> Reading:
        if self.params.scaffold == "none":
            return self.base
        return self.trial.model.remember(phases.scaffolded, self.exam, self.vectors)

    def prompting(self, purpose: str = "samples", count: int | None = None) -> Prompting:
        texts = [PROMPTS[row % len(PROMPTS)] for row in range(count or self.params.samples)]
        prompts = tokenize(self.trial.model.tokenizer, texts, bos=self.trial.data.bos)
        return Prompting(prompts, self.params.sample_length, int(self.rng(purpose).integers(2**31)))

    @cached_property
    def base_samples(self) -> Indices:
        return self.trial.model.remember(phases.original_samples, self.prompting())

    @cached_property
    def tuned(self) -> dict[str, Any]:
        """What `phases.phase_b` returns for this arm."""
        params, last = self.params, self.params.epochs_b
        every = params.check_every or last
        return self.trial.model.remember(
            phases.phase_b,
            self.vectors,
            self.plan("B", last, params.rate_b),
            self.exam,
            self.prompting(),
            checks=[*range(every, last, every), last],
            frozen=params.scaffold == "random",
        )

    @property
    def final(self) -> dict[str, Any]:
        return self.tuned["checks"][-1]

    def notes(self, *, tuned: bool) -> list[str]:
        size = size_note(self.params, self.exam.tokens.shape[1], tuned=tuned)
        return [size, *model_notes(self.trial.model)]


def runs_of(trial: Trial, params: ScaffoldParams) -> list[Run]:
    held_out = passages(trial, params.test_passages, passage_length(trial, params.length), "test")
    exam = Exam(held_out.tokens, trial.model.layers(params.blocks))
    return [Run(trial, params, exam, params.first_seed + seed) for seed in range(params.seeds)]


def highest(scores: Array, percentile: float) -> Array:
    """A mask of the scores above a percentile. Ties do not change how many it holds."""
    count = max(1, round(scores.size * (1 - percentile / 100)))
    mask = np.zeros(scores.shape, bool)
    mask.flat[np.argsort(scores, axis=None, kind="stable")[-count:]] = True
    return mask
