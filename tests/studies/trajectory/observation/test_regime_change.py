from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm

from claimtest.data.source import Request
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation.regime_change import RegimeParams, regime_change
from claimtest.studies.trajectory.prompts.plain_sentences import PlainSentences
from planted import claim_verdict, measure, planted_model

TABLE = PlainSentences(groups=60).load(Request())
SPIN = np.triu(np.random.default_rng(0).normal(size=(8, 8)), 1)
DRIFT = np.array([expm(0.04 * step * (SPIN - SPIN.T)) for step in range(27)])


def with_maps(turns):
    states = [np.random.default_rng(0).normal(size=(len(TABLE), 8))]
    for turn in turns:
        states.append(states[-1] @ turn)
    return planted_model(TABLE, np.stack(states, axis=1))


LATE_CHANGE = with_maps([*-DRIFT[:21], *[np.eye(8)] * 6])


def test_a_planted_late_change_is_supported_and_found_where_it_was_put():
    assert claim_verdict("trajectory/late-regime", LATE_CHANGE, TABLE, splits=20) == "supported"
    found = measure("regime-change", LATE_CHANGE, TABLE, top_k=100, splits=3)
    assert found.statistics["onset"].value == pytest.approx(21 / 27)


def test_a_steady_drift_follows_depth_and_has_no_one_late_change():
    assert claim_verdict("trajectory/late-regime", with_maps(DRIFT), TABLE, splits=8) != "supported"
    found = measure("regime-change", with_maps(DRIFT), TABLE, top_k=100, splits=8)
    assert found.statistics["agreement"].value < 0.25
    assert (
        claim_verdict("trajectory/regimes-follow-depth", with_maps(DRIFT), TABLE, splits=8)
        == "supported"
    )


def test_maps_that_take_turns_do_not_follow_depth():
    model = with_maps(DRIFT[np.arange(27) % 3 * 9])
    assert claim_verdict("trajectory/regimes-follow-depth", model, TABLE) == "refuted"


@pytest.mark.parametrize("null", ["matched-drift", "random-cuts"])
def test_a_null_agrees_less_and_its_draws_are_those_of_separate_runs(null):
    trial, params = Trial(LATE_CHANGE, TABLE), RegimeParams(top_k=100, splits=3, regimes=null)
    draws = regime_change(replace(trial, draws=19), params).draws["agreement"]
    assert np.mean(draws) < 0.5
    assert regime_change(replace(trial, draw=7), params).statistics["agreement"].value == draws[7]


def test_a_shallow_model_leaves_out_large_counts_and_says_so():
    found = measure("regime-change", with_maps(DRIFT[:7]), TABLE, top_k=100, splits=1)
    assert found.notes == ["7 transitions are too few for 4, 5, 8 clusters."]
