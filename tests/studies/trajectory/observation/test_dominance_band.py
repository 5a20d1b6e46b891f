import numpy as np
import pytest
from sklearn.metrics import f1_score

from claimtest.errors import DataError
from planted import claim_verdict, measure
from planted_margins import GRAPHS, LEVEL, noise, with_margins

CLAIMS = ["trajectory/dominance-band", "trajectory/regime-order"]


@pytest.mark.parametrize("claim", CLAIMS)
def test_margins_that_follow_the_class_are_supported(claim):
    model = with_margins(LEVEL[:, None] + 0.2 * noise(12))
    assert claim_verdict(claim, model, GRAPHS) == "supported"


def test_margins_that_ignore_the_class_refute_the_band():
    assert claim_verdict(CLAIMS[0], with_margins(noise(1) + 0.2 * noise(12)), GRAPHS) == "refuted"


def test_competition_that_lies_with_closure_refutes_the_order():
    model = with_margins((LEVEL > 0)[:, None] + 0.2 * noise(12))
    assert claim_verdict(CLAIMS[1], model, GRAPHS) == "refuted"


def test_the_band_lies_halfway_between_the_class_means():
    margin = LEVEL + 0.5 * noise(1)[:, 0]
    model = with_margins(np.tile(margin[:, None], 12))
    found = measure("dominance-band", model, GRAPHS, fitted="all-rows", score="final-margin")
    low, middle, high = (margin[level == LEVEL].mean() for level in (-1, 0, 1))
    edges = [(low + middle) / 2, (middle + high) / 2]
    expected = {
        "lower_edge": edges[0],
        "upper_edge": edges[1],
        "upper_gap": (high - middle) / margin.std(),
        "macro_f1": f1_score(LEVEL + 1, np.digitize(margin, edges), average="macro"),
    }
    values = {name: found.statistics[name].value for name in expected}
    assert values == pytest.approx(expected, abs=1e-5)


def test_a_gap_that_only_the_anchors_make_goes_with_them():
    model = with_margins(5.0 * (GRAPHS["condition"] == "clean")[:, None] + 0.2 * noise(12))
    kept, dropped = (
        measure("dominance-band", model, GRAPHS, anchors=anchors).statistics["upper_gap"].value
        for anchors in ("kept", "dropped")
    )
    assert kept > 0.6
    assert abs(dropped) < 0.2


def test_other_classes_are_refused():
    table = GRAPHS.with_column("class", LEVEL > 0)
    with pytest.raises(DataError, match="classes False, True; a band needs exactly"):
        measure("dominance-band", with_margins(noise(12)), table)
