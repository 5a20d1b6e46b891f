import numpy as np
import pytest

from claimtest.data.source import Request
from claimtest.studies.trajectory.prompts.relation_graphs import RelationGraphs
from planted import claim_verdict, measure, planted_model

TABLE = RelationGraphs(groups=8).load(Request())
RNG = np.random.default_rng(0)
FEW = np.arange(64) < 3
STATES = RNG.normal(size=(len(TABLE), 4, 64)) * np.where(FEW, 1, 0.01)
ROWS = RNG.normal(size=(1024, 64))
SEEING = planted_model(TABLE, STATES, ROWS * FEW)
BLIND = planted_model(TABLE, STATES, ROWS * ~FEW)


def test_geometry_is_kept_by_a_head_that_sees_the_states_and_lost_by_one_that_does_not():
    assert claim_verdict("trajectory/readback-keeps-geometry", SEEING, TABLE) == "supported"
    assert claim_verdict("trajectory/readback-keeps-geometry", BLIND, TABLE) == "refuted"


@pytest.mark.parametrize("model", [SEEING, BLIND])
def test_permuting_rows_cannot_change_the_geometry_but_rotating_them_can(model):
    found = measure("readback-geometry", model, TABLE, top_k=20, repeats=2).statistics
    assert found["advantage"].value == pytest.approx(0, abs=1e-6)
    claim = "trajectory/permuted-rows-same-geometry"
    assert claim_verdict(claim, model, TABLE) == "supported"
    assert claim_verdict(claim, model, TABLE, control="rotated") == "refuted"


def test_isotropic_rows_match_a_blind_head_but_not_one_made_for_the_states():
    claim = "trajectory/isotropic-rows-keep-geometry"
    assert claim_verdict(claim, BLIND, TABLE) == "supported"
    assert claim_verdict(claim, SEEING, TABLE, top_k=2) == "refuted"


def test_random_rows_keep_no_geometry_and_learned_ones_in_their_place_do():
    claim = "trajectory/random-rows-lose-geometry"
    assert claim_verdict(claim, SEEING, TABLE) == "supported"
    assert claim_verdict(claim, SEEING, TABLE, control="learned") == "refuted"
