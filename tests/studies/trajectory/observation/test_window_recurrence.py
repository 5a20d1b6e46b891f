from dataclasses import replace

import numpy as np
import pytest

from claimtest.data.source import Request
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation.window_recurrence import (
    RecurrenceParams,
    window_recurrence,
)
from claimtest.studies.trajectory.prompts.relation_graphs import RelationGraphs432
from planted import claim_verdict, planted_model

TABLE = RelationGraphs432(groups=16).load(Request())
CONDITIONS = np.unique(TABLE["condition"], return_inverse=True)[1]


def model(layout, seed):
    """Conditions have places of their own, drawn from `layout`; the rest is drawn from `seed`."""
    places = np.random.default_rng(layout).normal(size=(12, 1, 6))
    states = places[CONDITIONS] + 0.02 * np.random.default_rng(seed).normal(size=(len(TABLE), 6, 6))
    return planted_model(TABLE, states)


@pytest.mark.parametrize(
    ("layout", "geometry", "direction"), [(0, "supported", "refuted"), (1, "refuted", "supported")]
)
def test_geometry_and_direction_recur_only_between_models_of_one_layout(
    layout, geometry, direction
):
    own, other = model(0, 10), model(layout, 11)
    assert claim_verdict("trajectory/geometry-recurs", own, TABLE, other=other) == geometry
    found = claim_verdict("trajectory/direction-does-not-recur", own, TABLE, other=other)
    assert found == direction


def test_token_overlap_does_not_explain_a_planted_layout():
    own, other = model(0, 10), model(0, 11)
    found = claim_verdict(
        "trajectory/geometry-recurs", own, TABLE, other=other, partner="token-overlap"
    )
    assert found != "supported"


def test_the_draws_of_random_windows_are_those_of_separate_runs():
    trial = Trial(model(0, 10), TABLE, other=model(0, 11))
    params = RecurrenceParams(top_ks=[20], window="random")
    draws = window_recurrence(replace(trial, draws=6), params).draws["geometry_r"]
    assert len(set(draws)) > 1
    assert (
        window_recurrence(replace(trial, draw=4), params).statistics["geometry_r"].value == draws[4]
    )
