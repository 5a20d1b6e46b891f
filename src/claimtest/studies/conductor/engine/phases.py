"""The stored steps of a scaffold run. Each is computed once, whichever claims read it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from claimtest.code_digests import source_digest
from claimtest.digests import digest
from claimtest.engine.model import Model
from claimtest.spec.tokens import Indices, Tokens
from claimtest.stats.estimates import Array
from claimtest.stats.linear import spectrum
from claimtest.studies.conductor.engine.training_plan import TrainingPlan
from claimtest.studies.conductor.tail import VISIBLE, dark_matter

if TYPE_CHECKING:
    from claimtest.models.network import Network
    from claimtest.models.resuming import Checkpoint

TEMPERATURE = 0.8

Reading = dict[str, Any]
"""`dark_matter` at each block, the same in the original model's basis (`fixed`), and `loss`."""


@dataclass(frozen=True)
class Vectors:
    """A scaffold: one row of `values` for each block."""

    blocks: Sequence[int]
    values: Array


@dataclass(frozen=True)
class Exam:
    """The held-out passages and the blocks on which every condition is measured."""

    tokens: Indices
    layers: Sequence[int]


@dataclass(frozen=True)
class Prompting:
    """Prompts to continue. The same seed gives every model the same noise."""

    prompts: Sequence[Tokens]
    length: int
    seed: int

    def answered_by(self, network: Network) -> Indices:
        from claimtest.studies.conductor.engine.sampling import sample

        rng = np.random.default_rng(self.seed)
        return sample(network, self.prompts, self.length, TEMPERATURE, rng)


def entropies(model: Model, tokens: Indices) -> Array:
    from claimtest.studies.conductor.engine import scaffolding

    return scaffolding.entropies(model.network, tokens)


def passage_losses(model: Model, states: Array, targets: Indices) -> Array:
    from claimtest.studies.conductor.engine.scaffolding import token_losses

    return token_losses(model.network, states, targets).mean(axis=1)


def original_samples(model: Model, prompting: Prompting) -> Indices:
    return prompting.answered_by(model.network)


def baseline(model: Model, exam: Exam) -> Reading:
    """The original model's reading, with its `visible` axes: (blocks, 3, width)."""
    from claimtest.studies.conductor.engine.scaffolding import survey

    [(covariances, loss)] = survey(model.network, exam.tokens, exam.layers, [{}])
    visible = np.stack([spectrum(covariance)[1][:VISIBLE] for covariance in covariances])
    return _reading(covariances, loss, visible) | {"visible": visible}


def scaffolded(model: Model, exam: Exam, vectors: Vectors) -> Reading:
    """The reading of the original weights under `vectors`."""
    from claimtest.studies.conductor.engine.scaffolding import scaffold_of, survey

    scaffold = scaffold_of(model.network, vectors.blocks, vectors.values)
    [found] = survey(model.network, exam.tokens, exam.layers, [scaffold])
    return _reading(*found, model.remember(baseline, exam)["visible"])


def phase_a(model: Model, start: Vectors, plan: TrainingPlan) -> Array:
    """The vectors at the start and after each epoch: (1 + epochs, blocks, width)."""
    from claimtest.studies.conductor.engine.scaffolding import scaffold_of
    from claimtest.studies.conductor.engine.tuning import train_vectors

    scaffold = scaffold_of(model.network, start.blocks, start.values)
    checkpoint = _checkpoint(model, phase_a, start, plan)
    records = train_vectors(model.network, scaffold, plan, checkpoint)
    return np.stack([start.values, *(record["vectors"] for record in records)])


def phase_b(
    model: Model,
    start: Vectors,
    plan: TrainingPlan,
    exam: Exam,
    prompting: Prompting,
    *,
    checks: Sequence[int],
    frozen: bool,
) -> dict[str, Any]:
    """Each block's weight `change`, one weight's `drift`, and a record for each of `checks`.

    A record has the `epoch`, its training `loss`, readings with the vectors (`B`) and without
    them (`C`), and `samples` drawn without them. No weights are kept.
    """
    from claimtest.studies.conductor.engine.scaffolding import scaffold_of, survey
    from claimtest.studies.conductor.engine.tuning import Student

    visible = model.remember(baseline, exam)["visible"]
    scaffold = scaffold_of(model.network, start.blocks, start.values)
    student = Student(model.network, scaffold, frozen=frozen)

    def observe(epoch: int) -> dict[str, Any]:
        if epoch not in checks:
            return {}
        conditions = [student.scaffold, {}] if scaffold else [{}]
        found = survey(student.network, exam.tokens, exam.layers, conditions)
        readings = [_reading(*each, visible) for each in found]
        samples = prompting.answered_by(student.network)
        return {"epoch": epoch, "B": readings[0], "C": readings[-1], "samples": samples}

    checkpoint = _checkpoint(model, phase_b, start, plan, exam, prompting, checks, frozen)
    records = student.train(plan, checkpoint, observe)
    change, drift = student.weight_change()
    return {"checks": [records[epoch - 1] for epoch in checks], "change": change, "drift": drift}


def _reading(covariances: Array, loss: float, visible: Array) -> Reading:
    energies = np.linalg.eigvalsh(covariances)[:, ::-1]
    seen = ((visible @ covariances) * visible).sum(axis=(1, 2))
    return {"dark_matter": dark_matter(energies), "fixed": 1 - seen / energies.sum(1), "loss": loss}


def _checkpoint(model: Model, phase: Callable[..., object], *arguments: object) -> Checkpoint:
    from claimtest.models.resuming import Checkpoint

    key = digest("checkpoint", source_digest(phase), model, arguments)
    return Checkpoint(model.runtime.store, key, f"{model.name}, {phase.__name__.replace('_', ' ')}")
