"""Scaffold training: vectors on frozen weights (phase A), then the weights too (phase B)."""

from collections.abc import Iterator
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from benchmarks.contest import Contest, Side
from benchmarks.prompts import passages
from benchmarks.setting import Setting
from claimtest.models.resuming import Checkpoint
from claimtest.studies.conductor.engine.scaffolding import Scaffold, entropies, scaffold_of
from claimtest.studies.conductor.engine.training_plan import TrainingPlan
from claimtest.studies.conductor.engine.tuning import Student, train_vectors
from claimtest.studies.conductor.params import ScaffoldParams
from claimtest.studies.conductor.runs import INITIAL_SPREAD, highest

TIMED_EPOCHS = 2  # Each of the plain recipe's epochs is the same work.


def contests(setting: Setting) -> Iterator[Contest]:
    count, length = setting.sized(tiny=(2, 16), small=(4, 128), large=(8, 128))
    model, stock, report = setting.model, setting.subject.stock, ScaffoldParams(experiment=4)
    network, blocks = model.network, model.layers(report.blocks)
    tokens = np.array(passages(setting, count, length))
    mask = highest(entropies(network, tokens), report.percentile)
    vectors = np.random.default_rng(0).normal(0, INITIAL_SPREAD, (len(blocks), model.shape.width))
    scaffold = scaffold_of(network, blocks, vectors)
    checkpoint = Checkpoint(model.runtime.store, "benchmark", "training")
    orders = np.tile(np.arange(count), (report.epochs_a, 1))
    whole = TrainingPlan(tokens, mask, orders, count, report.rate_a)
    brief = replace(whole, orders=orders[:TIMED_EPOCHS])
    second = replace(brief, rate=report.rate_b)

    def phase_a() -> np.ndarray:
        records = train_vectors(network, scaffold, whole, checkpoint)
        return records[TIMED_EPOCHS - 1]["vectors"]

    def phase_b() -> np.ndarray:
        student = Student(network, scaffold)
        student.train(second, checkpoint, lambda _: {})
        return torch.stack(list(student.scaffold.values())).numpy(force=True)

    def plain_b() -> np.ndarray:
        return plain_training(deepcopy(stock).requires_grad_(True), scaffold, second)

    size, name = f"{count} passages of {length} tokens", "the plain recipe"
    share = TIMED_EPOCHS / report.epochs_a
    plain_a = Side(name, lambda: plain_training(stock, scaffold, brief), target=4, share=share)
    races = {
        f"scaffold phase A, {report.epochs_a} epochs of {size}": (phase_a, plain_a),
        f"scaffold phase B, {TIMED_EPOCHS} steps of {size}": (phase_b, Side(name, plain_b, 1.4)),
    }
    # Adam divides by each gradient's size, which magnifies the rounding of those near 0.
    for title, (ours, rival) in races.items():
        yield Contest(title, Side("claimtest", ours), [rival], 1e-3, repeats=setting.repeats)


def plain_training(stock: Any, start: Scaffold, plan: TrainingPlan) -> np.ndarray:
    """The vectors after training them, and any unfrozen weights, on whole passes with all logits.

    It has the same fused optimiser as ours, so that only the passes differ.
    """
    vectors = [vector.clone().requires_grad_() for vector in start.values()]
    weights = [weight for weight in stock.parameters() if weight.requires_grad]
    kind = torch.optim.AdamW if weights else torch.optim.Adam
    optimizer = kind([*weights, *vectors], plan.rate, fused=True)
    blocks = next(each for each in stock.modules() if isinstance(each, torch.nn.ModuleList))
    labels = np.where(np.pad(plan.mask, [(0, 0), (1, 0)]), plan.tokens, -100)
    ids, labels = (torch.tensor(each, device=stock.device) for each in (plan.tokens, labels))
    with ExitStack() as stack:
        for block, vector in zip(start, vectors, strict=True):
            hook = blocks[block].register_forward_hook(lambda *call, add=vector: call[-1] + add)
            stack.enter_context(hook)
        for _ in plan.orders:
            stock(ids, labels=labels, use_cache=False).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
    return torch.stack(vectors).numpy(force=True)
