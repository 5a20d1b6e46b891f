import numpy as np
import pytest
import torch

import by_hand
from by_hand import block, close, on_output
from claimtest.errors import DataError, ModelError
from claimtest.language.metrics.answers import LogitDifference
from claimtest.measures.steering import response
from planted import measure, plain_forward, verdict

TABLE = by_hand.errands(**{"class": list("abbaabab")})
MODEL = by_hand.gpt2(TABLE)
VECTOR = np.random.default_rng(0).standard_normal(32).astype(np.float32)


@pytest.fixture
def saved(tmp_path):
    def save(vectors):
        np.save(tmp_path / "v.npy", vectors)
        return tmp_path / "v.npy"

    return save


def shift(row, vector, places=lambda prompt: slice(len(prompt) - 1, None)):
    def hooks(prompt, _):
        return [on_output(block(4), lambda x, _: x[places(prompt)].add_(torch.tensor(vector)))]

    return by_hand.score(MODEL, TABLE, row, hooks) - by_hand.score(MODEL, TABLE, row)


def test_a_supplied_vector_matches_plain_hooks(saved):
    found = measure("steering", MODEL, TABLE, vector=saved(VECTOR), dose=[1, -2], positions="1..3")
    expected = [shift(row, -2 * VECTOR, lambda _: slice(1, 4)) for row in range(8)]
    assert close(found.statistics["shift"], np.mean(expected))


def test_each_row_is_steered_by_a_vector_fitted_without_it():
    states = np.array([plain_forward(MODEL, ids)[0][-1, 4] for ids in MODEL.encode(TABLE)])
    expected = []
    for row in range(8):
        others, classes = np.delete(states, row, axis=0), np.delete(TABLE["class"], row)
        expected.append(shift(row, others[classes == "b"].mean(0) - others[classes == "a"].mean(0)))
    found = measure("steering", MODEL, TABLE, toward="b", folds=8, dose=1)
    assert close(found.statistics["shift"], np.mean(expected))


def test_with_a_split_only_training_rows_make_the_vector():
    table = TABLE.with_column("split", ["train"] * 2 + ["test"] * 6)
    states = MODEL.states(MODEL.encode(table))
    found = measure("steering", MODEL, table, dose=1)
    expected = [shift(row, states[0, 4] - states[1, 4]) for row in range(2, 8)]
    np.testing.assert_allclose(found.rows["shift"], expected, atol=1e-4)


def test_the_answers_own_direction_is_supported_and_its_opposite_refuted(saved):
    table = TABLE.with_column("lead", ["Ann"] * 8).with_column("competitor", ["Bob"] * 8)
    model = by_hand.gpt2(table)
    lead, other = (model.head_rows(model.answer_ids(table, c))[0] for c in ("lead", "competitor"))
    for sign, expected in (1, "supported"), (-1, "refuted"):
        found = measure(
            "steering", model, table, vector=saved(sign * (lead - other)), layers="last"
        )
        assert verdict(found, slope={"above": 0}, rising={"above": 0.5}) == expected


@pytest.mark.parametrize("direction", ["random", "shuffled"])
def test_controls_are_the_same_drawn_together_or_apart(direction):
    def steered(**draws):
        return measure("steering", MODEL, TABLE, direction=direction, layers=[3, 5], **draws)

    together = steered(draws=3).draws["slope"]
    apart = [steered(draw=n).statistics["slope"].value for n in range(3)]
    np.testing.assert_allclose(together, apart, atol=1e-5)
    assert len(set(together)) == 3


def test_the_response_of_two_known_curves():
    shifts = np.array([[-2, 1], [0, 0], [2, 1]])
    scores, doses = shifts + np.array([-1, 1]), np.array([-1, 0, 1])
    found = response(LogitDifference(), TABLE.take([0, 1]), doses, scores)
    values = {name: estimate.value for name, estimate in found.items()}
    assert values == {
        "shift": 1.5,
        "slope": 1,
        "rising": 0.5,
        "won_over": 0.5,
        "before": 0,
        "logit_difference": 0,
    }


def test_a_vector_or_class_that_does_not_fit_is_refused(saved):
    with pytest.raises(ModelError, match="width 768, and tiny-gpt2 has 32"):
        measure("steering", MODEL, TABLE, vector=saved(np.ones(768)))
    with pytest.raises(DataError, match="the file holds 2"):
        measure("steering", MODEL, TABLE, vector=saved(np.ones((2, 32))))
    with pytest.raises(DataError, match='unknown class "c"'):
        measure("steering", MODEL, TABLE, toward="c")
