import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from claimtest.measures.base import Trial
from claimtest.stats.intervals import interval
from claimtest.studies.trajectory.observation.transitions import TransitionParams, transitions
from planted import claim_verdict, measure, planted_model
from planted_margins import GRAPHS, WIDTH, noise, with_margins

# The margins keep one sign, since a linear probe cannot get the size of one that does not.
MEMORYLESS = with_margins(5 + noise(12), noise(12, WIDTH))
# Each state returns two layers later, so the step before gives the next one away.
SWINGING = planted_model(GRAPHS, np.tile(noise(2, WIDTH), (1, 6, 1)))


def test_the_papers_coordinates_close_any_steps_and_earlier_ones_only_lawful_steps():
    claim = "trajectory/step-closes"
    assert claim_verdict(claim, MEMORYLESS, GRAPHS) == "supported"
    assert claim_verdict(claim, MEMORYLESS, GRAPHS, earlier_only=True) == "refuted"
    found = measure("step-closure", SWINGING, GRAPHS, top_k=20, earlier_only=True)
    assert found.statistics["closed"].value > 0.7


def test_the_interval_of_the_share_closed_stays_under_one():
    table, states = GRAPHS.take(range(60)), noise(12, WIDTH)[:60].cumsum(axis=1)
    states[:12] *= 30
    found = measure("step-closure", planted_model(table, states), table, top_k=20)
    closed = interval(found.statistics["closed"])
    assert closed.low < closed.value < closed.high <= 1


def test_noise_replaces_lawful_steps():
    found = measure("step-closure", SWINGING, GRAPHS, top_k=20, earlier_only=True, dynamics="noise")
    assert found.statistics["closed"].value < 0.05


def test_estimates_keep_the_gain_only_of_lawful_steps():
    claim = "trajectory/estimated-step-stays-open"
    assert claim_verdict(claim, MEMORYLESS, GRAPHS) == "supported"
    assert claim_verdict(claim, SWINGING, GRAPHS) == "refuted"


def test_r2_equals_scikit_learns_with_a_graph_held_out_at_a_time():
    table = GRAPHS.take(range(60))
    model = planted_model(table, noise(12, WIDTH)[:60].cumsum(axis=1))
    steps = transitions(Trial(model, table), TransitionParams(top_k=20))
    x, y = steps.state.reshape(-1, 4), steps.following.reshape(-1, 4)
    groups = np.repeat(table["group"], len(steps.layers))
    pipeline = make_pipeline(StandardScaler(), Ridge(10))
    expected = r2_score(y, cross_val_predict(pipeline, x, y, groups=groups, cv=LeaveOneGroupOut()))
    found = measure("step-closure", model, table, top_k=20).statistics["state_r2"]
    assert found.value == pytest.approx(expected)
