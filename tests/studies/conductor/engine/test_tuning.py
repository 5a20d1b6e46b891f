from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch

from claimtest.errors import ModelError
from claimtest.models.network import Network
from claimtest.models.resuming import Checkpoint
from claimtest.stats.vectors import cosine
from claimtest.store import Store
from claimtest.studies.conductor.engine.scaffolding import scaffold_of
from claimtest.studies.conductor.engine.training_plan import TrainingPlan
from claimtest.studies.conductor.engine.tuning import Student, train_vectors
from planted import tiny_model

TOKENS = np.random.default_rng(0).integers(2, 500, (4, 10))
LESSON = TrainingPlan(
    TOKENS, TOKENS[:, 1:] % 3 == 0, np.array([[0, 1, 2, 3], [3, 1, 0, 2]]), 2, 1e-2
)


@pytest.fixture
def checkpoint(tmp_path):
    return Checkpoint(Store(tmp_path), "key", "test")


@pytest.fixture
def network():
    return tiny_model().network


def start(network, *blocks):
    return scaffold_of(network, blocks, np.random.default_rng(0).normal(0, 1e-3, (len(blocks), 32)))


def logits(network):
    return network.module(torch.tensor(TOKENS)).logits.numpy(force=True)


def test_phase_a_moves_the_vectors_alone_and_two_runs_are_bit_equal(network, checkpoint):
    before, scaffold = logits(network), start(network, 5, 6)
    first, second = (train_vectors(network, scaffold, LESSON, checkpoint) for _ in range(2))
    np.testing.assert_equal(first, second)
    assert (np.linalg.norm(first[-1]["vectors"], axis=1) > 0.05).all()
    assert all(weight.grad is None for weight in network.module.parameters())
    np.testing.assert_array_equal(logits(network), before)


@pytest.mark.parametrize("even", [True, False])
def test_a_loss_lowered_along_one_direction_draws_the_vector_to_it(checkpoint, even):
    """Adam moves every coordinate alike, so of an uneven direction it finds only the signs."""
    direction = np.random.default_rng(1).standard_normal(32)
    direction = np.sign(direction) if even else direction
    network = Network(deepcopy(tiny_model("tiny-pythia").network.module))
    network.final_norm.forward = lambda states: states
    network.head.weight.zero_()[7] = torch.tensor(direction / 10)
    sevens = np.full((2, 6), 7)
    plan = TrainingPlan(sevens, sevens[:, 1:] == 7, np.tile([0, 1], (10, 1)), 2, 1e-2)
    records = train_vectors(network, start(network, len(network.blocks) - 1), plan, checkpoint)
    assert cosine(records[-1]["vectors"][0], np.sign(direction)) > 0.99


def test_phase_b_trains_a_copy_and_can_leave_its_vectors_fixed(network, checkpoint):
    before, scaffold = logits(network), start(network, 5)
    for frozen in (True, False):
        student = Student(network, scaffold, frozen=frozen)
        records = student.train(LESSON, checkpoint, lambda _: {})
        assert records[1]["loss"] < records[0]["loss"]
        assert torch.equal(student.scaffold[5], scaffold[5]) == frozen
    np.testing.assert_array_equal(logits(network), before)


def test_weight_change_is_the_distance_moved_by_each_block(network):
    student = Student(network, {})
    student.network.blocks[3].ln_1.bias.data += 0.5
    assert student.weight_change()[0] == pytest.approx([0, 0, 0, 0.5 * 32**0.5, 0, 0, 0, 0])


def test_a_batch_with_no_masked_position_is_no_step():
    mask = np.zeros_like(LESSON.mask)
    mask[2, 4] = True
    np.testing.assert_equal(replace(LESSON, mask=mask).batches(1), [[0, 2]])


def test_half_precision_is_refused(network):
    with pytest.raises(ModelError, match="--dtype=float32"):
        Student(Network(deepcopy(network.module).bfloat16()), {})
