import numpy as np
import pytest

from claimtest.data.source import Request
from claimtest.studies.trajectory.prompts.relation_graphs import RelationGraphs432
from planted import claim_verdict, measure, planted_model

TABLE = RelationGraphs432(groups=36).load(Request())
KINDS = np.unique(TABLE["class"], return_inverse=True)[1]
NOISE = np.random.default_rng(0).normal(size=(len(TABLE), 8, 8))
CLAIMS = ["off-chord-class", "off-chord-vectors", "correction-and-rotation", "off-chord-dominance"]


def bowed():
    """Early paths bow out of their chord by the class, and late margins move by as much."""
    blank, states, along = planted_model(TABLE, NOISE), 0.05 * NOISE, np.linspace(0, 1, 5)
    states[:, :5, 0] += 1 - along
    states[:, :5, 1] += along
    states[:, :5, 2] += np.outer(KINDS, np.sin(np.pi * along))
    lead, rival = (blank.head[blank.answer_ids(TABLE, name)] for name in ("lead", "competitor"))
    states[:, 5:] += (KINDS[:, None] * (lead - rival))[:, None]
    return planted_model(TABLE, states)


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_bow_that_depends_on_the_class_is_supported_and_noise_is_not(claim):
    name, early = f"trajectory/{claim}", {"windows": ["before-decision"]}
    assert claim_verdict(name, bowed(), TABLE, **early) == "supported"
    # The claim on the dominance score asks only for r above 0.17, which 36 groups cannot rule out.
    expected = "inconclusive" if "dominance" in claim else "refuted"
    assert claim_verdict(name, planted_model(TABLE, NOISE), TABLE, **early) == expected


def test_off_chord_features_add_only_what_the_parallel_ones_lack():
    # Mirror images have the same shape, so only the displacement itself tells them apart.
    states = NOISE.copy()
    states[:, 1:4, :3] += 2 * np.eye(3)[KINDS][:, None]
    claim, mirrored = "trajectory/off-chord-adds", planted_model(TABLE, states)
    early = {"windows": ["before-decision"]}
    both = ["parallel", "vectors"]
    assert claim_verdict(claim, mirrored, TABLE, family=both, **early) == "supported"
    # Where both score perfectly there is no gain, though 36 groups cannot bound it under 0.06.
    union = {"family": ["parallel", "residual"], "selection": "best"}
    gain = measure("off-chord-class", bowed(), TABLE, **union, **early).statistics["gain"]
    assert gain.value == pytest.approx(0, abs=0.01)
    assert claim_verdict(claim, bowed(), TABLE, **early) == "inconclusive"


def test_a_window_with_no_other_order_is_left_out_and_named():
    found = measure("off-chord-class", bowed(), TABLE, top_ks=[20], windows=["decision", "all"])
    assert "The decision window has under four layers, and is left out." in found.notes
    assert found.figures[0].rows == ["all, K = 20"]
