import numpy as np
import pytest

from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation.transitions import (
    TransitionParams,
    path_shape,
    transitions,
)
from planted import planted_model
from planted_margins import GRAPHS, WIDTH, noise

STATES = noise(6, WIDTH)


def steps(states, **params):
    trial = Trial(planted_model(GRAPHS, states), GRAPHS)
    return transitions(trial, TransitionParams(layers="all", top_k=20, **params))


def test_the_state_holds_the_margin_the_gap_in_rank_and_the_margins_size():
    model = planted_model(GRAPHS, STATES)
    lead, competitor = (model.answer_ids(GRAPHS, name)[0] for name in ("lead", "competitor"))
    logits = STATES[0] @ model.head.T
    ranks = (-logits).argsort().argsort()
    margin = logits[:, lead] - logits[:, competitor]
    expected = np.c_[margin, ranks[:, competitor] - ranks[:, lead], abs(margin)]
    found = steps(STATES)
    assert found.state[0][:, [0, 2, 3]] == pytest.approx(expected[:-1], abs=1e-4)
    assert found.following[0][:, [0, 2, 3]] == pytest.approx(expected[1:], abs=1e-4)
    assert found.operator.shape == (len(GRAPHS), 5, 18)


@pytest.mark.parametrize(("depth", "left"), [(28, range(7, 26)), (12, range(3, 10))])
def test_the_steps_are_the_papers_on_qwen_and_never_reach_the_normed_last_layer(depth, left):
    table = GRAPHS.take(range(12))
    trial = Trial(planted_model(table, noise(depth, WIDTH)[:12]), table)
    assert transitions(trial, TransitionParams(top_k=20)).layers == list(left)


def test_the_shape_of_a_path_that_turns_back():
    path = np.array([[[0, 9, 0], [2, 9, 5], [1, 9, 6]]], float)
    centres = np.array([[[1, 0], [0, 1], [0.6, 0.8]]])
    expected = [[0, 0, 0, 0, 0, -1], [2, 5, 1, 0, 0.6, 0.6]]
    assert path_shape(path[:, :-1], path[:, 1:], centres)[0] == pytest.approx(np.array(expected))


@pytest.mark.parametrize("earlier_only", [False, True])
def test_only_the_papers_features_see_the_layer_that_they_predict(earlier_only):
    changed = STATES.copy()
    changed[:, -1] = noise(WIDTH)
    before, after = (steps(states, earlier_only=earlier_only) for states in (STATES, changed))
    for name in ("likeness", "shape", "operator"):
        assert np.allclose(getattr(before, name), getattr(after, name)) == earlier_only
    assert not np.allclose(before.following, after.following)
