import numpy as np
import pytest
from scipy.spatial.distance import pdist

from planted import claim_verdict, measure, planted_model
from planted_margins import GRAPHS, noise

CLAIM = "trajectory/conditions-draw-apart"
PLACES = np.tile(noise(6)[:12], (40, 1))[:, None]
DEPTH = np.arange(1, 13)[:, None]


def test_conditions_that_spread_from_a_common_state_are_supported():
    model = planted_model(GRAPHS, 50 + DEPTH * PLACES + noise(12, 6))
    assert claim_verdict(CLAIM, model, GRAPHS) == "supported"
    assert claim_verdict(CLAIM, model, GRAPHS, lengths="unit") == "supported"


def test_a_growing_norm_alone_is_refuted_on_unit_states():
    model = planted_model(GRAPHS, DEPTH * (PLACES + noise(12, 6)))
    assert claim_verdict(CLAIM, model, GRAPHS) == "supported"
    assert claim_verdict(CLAIM, model, GRAPHS, lengths="unit") == "refuted"


def test_growth_is_a_ratio_of_scipys_distances_and_paths_in_a_plane_keep_theirs():
    states = noise(12, 2)
    means = states.reshape(40, 12, 12, 2).mean(axis=0)
    found = measure("condition-separation", planted_model(GRAPHS, states), GRAPHS, early=1, late=7)
    expected = pdist(means[:, 7]).mean() / pdist(means[:, 1]).mean()
    assert found.statistics["growth"].value == pytest.approx(expected, abs=1e-5)
    drawn = [(series.x[7], series.y[7]) for series in found.figures[0].series]
    assert pdist(drawn) == pytest.approx(pdist(means[:, 7]), abs=1e-3)
