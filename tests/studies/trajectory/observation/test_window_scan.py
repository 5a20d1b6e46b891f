import numpy as np
import pytest

from claimtest.data.source import Request
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation import windows
from claimtest.studies.trajectory.observation.readback import ReadbackParams, readback
from claimtest.studies.trajectory.prompts.relation_graphs import RelationGraphs432
from planted import claim_verdict, measure, planted_model

TABLE = RelationGraphs432(groups=16).load(Request())
SIZES = {"stable": 0.03, "competition": 0.4, "closure": 2.0}
CLASS_SIZES = np.array([SIZES[kind] for kind in TABLE["class"]])


def noise(seed):
    return np.random.default_rng(seed).normal(size=(len(TABLE), 8, 16))


def moved(sizes, seed=0):
    """Each prompt lies `sizes` from its clean prompt in layers 1 and 2, and far away in other early
    layers. In the late ones its margin falls by as much."""
    states, blank = noise(seed), planted_model(TABLE, noise(seed))
    states[:, 1:3] = states[TABLE.anchors(), 1:3] + sizes[:, None, None] * noise(seed + 1)[:, 1:3]
    lead, rival = (blank.head[blank.answer_ids(TABLE, name)] for name in ("lead", "competitor"))
    states[:, 5:] = -(sizes[:, None] * (lead - rival))[:, None] + 0.01 * states[:, 5:]
    return planted_model(TABLE, states)


@pytest.mark.parametrize(("depth", "count"), [(28, 112), (16, 40), (26, 100)])
def test_the_scan_has_as_many_candidates_as_the_papers(depth, count):
    assert len(windows.candidates(depth, windows.EarlyWindowParams())) == count


def test_a_windows_distance_blends_the_centre_the_rows_and_their_weights():
    trial = Trial(planted_model(TABLE, noise(0)), TABLE)
    found = readback(trial, ReadbackParams(top_k=200))
    own, clean = found[5, 1:3], found[0, 1:3]
    a, b = own.centre.sum(axis=0), clean.centre.sum(axis=0)
    shared = np.array([len({*x} & {*y}) for x, y in zip(own.ids, clean.ids, strict=True)])
    scan = windows.scan(trial, windows.EarlyWindowParams(top_ks=[200]))
    turn, rows, weights, distance, *_ = scan.features[windows.Window(200, 1, 2)][5]
    assert turn == pytest.approx(1 - a @ b / np.sqrt((a @ a) * (b @ b)), abs=1e-6)
    assert rows == pytest.approx(1 - np.mean(shared / (400 - shared)))
    assert distance == pytest.approx((2 * turn + rows + weights) / 4)


@pytest.mark.parametrize("name", ["window-invariance", "window-class", "window-dominance"])
def test_a_planted_window_is_supported_and_is_the_one_chosen(name):
    assert claim_verdict(f"trajectory/{name}", moved(CLASS_SIZES), TABLE) == "supported"
    found = measure(name, moved(CLASS_SIZES), TABLE, top_ks=[20])
    assert found.notes == ["The best window is layers 1..2 at K = 20."]
    assert np.shape(found.figures[0].values) == (3, 3)


@pytest.mark.parametrize("name", ["window-invariance", "window-class", "window-dominance"])
def test_noise_has_no_such_window(name):
    table = RelationGraphs432(groups=36).load(Request())
    model = planted_model(table, np.random.default_rng(0).normal(size=(len(table), 8, 16)))
    assert claim_verdict(f"trajectory/{name}", model, table) == "refuted"


def test_prompts_that_mean_something_else_lie_further_from_the_clean_one():
    own, changed = (
        measure("window-invariance", moved(CLASS_SIZES), TABLE, top_ks=[20], compared=compared)
        for compared in ("rewordings", "changed-meaning")
    )
    assert changed.statistics["closeness"].value < own.statistics["closeness"].value / 2
