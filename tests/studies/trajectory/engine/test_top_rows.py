import numpy as np
import pytest
import torch

from claimtest.studies.trajectory.engine import top_rows as engine
from claimtest.studies.trajectory.engine.top_rows import make_head, token_ranks, top_rows

RNG = np.random.default_rng(0)
WEIGHT = (RNG.normal(np.arange(8), 3, (500, 8)) * RNG.uniform(0.5, 2, (500, 1))).astype(np.float32)
STATES = RNG.normal(size=(11, 8)).astype(np.float32)
LENGTHS = np.linalg.norm(WEIGHT, axis=1)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(engine, "CHUNK", 1500)
    monkeypatch.setattr(engine, "BLOCK", 64)


def head(kind, seed=1, weight=WEIGHT):
    return make_head(torch.tensor(weight), kind, np.random.default_rng(seed))


def test_chunks_find_what_a_sort_of_all_logits_finds():
    found = top_rows(head("learned"), STATES, 7)
    for row, state in enumerate(STATES):
        ids = np.sort(np.argsort(WEIGHT @ state)[-7:])
        assert found["ids"][row].tolist() == ids.tolist()
        assert found["logits"][row] == pytest.approx(WEIGHT[ids] @ state, abs=1e-4)
        assert found["raw_mean"][row] == pytest.approx(WEIGHT[ids].mean(axis=0), abs=1e-5)
        units = WEIGHT[ids] / LENGTHS[ids, None]
        assert found["unit_mean"][row] == pytest.approx(units.mean(axis=0), abs=1e-5)


def test_permuting_the_rows_changes_their_ids_and_leaves_every_centre_as_it_was():
    learned, permuted = (top_rows(head(kind), STATES, 7) for kind in ("learned", "permuted"))
    assert (learned["ids"] != permuted["ids"]).any(axis=1).all()
    for name in ("unit_mean", "raw_mean"):
        assert permuted[name] == pytest.approx(learned[name], abs=1e-5)


def test_a_rotated_head_reads_as_the_rotated_matrix_does():
    rotated = head("rotated")
    rotation = rotated.rotation.numpy()
    assert rotation @ rotation.T == pytest.approx(np.eye(8), abs=1e-5)
    found = top_rows(rotated, STATES, 7)
    expected = top_rows(head("learned", weight=WEIGHT @ rotation), STATES, 7)
    for name in found:
        assert found[name] == pytest.approx(expected[name], abs=1e-4)


def test_gaussian_rows_keep_each_length_and_lean_as_the_columns_do():
    matrix = head("gaussian").matrix.numpy()
    assert np.linalg.norm(matrix, axis=1) == pytest.approx(LENGTHS, rel=1e-5)
    assert matrix.mean(axis=0) == pytest.approx(WEIGHT.mean(axis=0), abs=1)
    assert not np.allclose(matrix, WEIGHT, atol=1)


def test_isotropic_rows_have_the_mean_length_and_no_lean():
    matrix = head("isotropic").matrix.numpy()
    assert np.linalg.norm(matrix, axis=1) == pytest.approx(LENGTHS.mean(), rel=1e-5)
    assert np.abs(matrix.mean(axis=0)).max() < 1


def test_random_k_ignores_the_states_and_repeats_no_row():
    one, other = (top_rows(head("random-k"), states, 200)["ids"] for states in (STATES, -STATES))
    assert (one == other).all()
    assert (np.diff(one) > 0).all()
    assert len({tuple(ids) for ids in one}) == len(STATES)


def test_a_half_precision_head_is_read_in_float32():
    half = torch.tensor(WEIGHT).bfloat16()
    found = top_rows(make_head(half, "learned", RNG), STATES, 7)
    expected = top_rows(head("learned", weight=half.float().numpy()), STATES, 7)
    assert (found["logits"] == expected["logits"]).all()


def test_a_tokens_rank_is_its_place_in_the_sorted_logits():
    order = np.argsort(-STATES @ WEIGHT.T, axis=1)
    assert (token_ranks(head("learned"), STATES, order[:, [0, 3, 499]]) == [0, 3, 499]).all()
