import numpy as np
import pytest

from claimtest.data.source import Request
from claimtest.stats.vectors import unit
from claimtest.studies.trajectory.observation import paths
from claimtest.studies.trajectory.prompts.relation_graphs import RelationGraphs432
from planted import claim_verdict, measure, planted_model

TABLE = RelationGraphs432(groups=8).load(Request())
RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(len(TABLE), 12, 6))
ALONG = np.linspace(0, 1, 12)[:, None]
SMOOTH = planted_model(TABLE, NOISE[:, :1] * (1 - ALONG) + NOISE[:, -1:] * ALONG)
INNER = paths.gram(unit(RNG.normal(size=(4, 7, 10)).cumsum(axis=1)))


@pytest.mark.parametrize("claim", ["follow-chord", "short-detour", "low-curvature"])
def test_centres_of_a_smooth_path_are_supported_and_of_unordered_points_are_not(claim):
    table = RelationGraphs432(groups=36).load(Request())
    unordered = planted_model(table, np.random.default_rng(0).normal(size=(len(table), 12, 64)))
    assert claim_verdict(f"trajectory/centres-{claim}", SMOOTH, TABLE, top_k=200) == "supported"
    assert claim_verdict(f"trajectory/centres-{claim}", unordered, table) == "refuted"


def test_a_great_circle_is_refuted_as_not_a_geodesic_and_noise_is_supported():
    claim = "trajectory/not-a-geodesic"
    assert claim_verdict(claim, SMOOTH, TABLE, points="states") == "refuted"
    assert claim_verdict(claim, planted_model(TABLE, NOISE), TABLE) == "supported"


def test_a_pinned_walk_keeps_each_step_and_the_chord_and_has_no_other_link():
    walk, ring = paths.pinned_walk(INNER), np.roll(np.eye(7, dtype=bool), 1, axis=1)
    kept = ring | ring.T | np.eye(7, dtype=bool)
    assert walk[:, kept] == pytest.approx(INNER[:, kept])
    # Points are independent given the rest exactly where the inverse is 0.
    assert np.linalg.inv(walk)[:, ~kept] == pytest.approx(0, abs=1e-3)


def test_a_pinned_walk_is_what_redrawing_points_at_random_gives_in_many_dimensions():
    path = np.pad(np.linalg.cholesky(INNER[0]), ((0, 0), (0, 4000)))
    for at in list(range(1, 6)) * 60:
        plane = np.linalg.qr(path[[at - 1, at + 1]].T)[0]
        kept, fresh = plane @ (plane.T @ path[at]), RNG.normal(size=path.shape[1])
        path[at] = kept + np.sqrt(1 - kept @ kept) * unit(fresh - plane @ (plane.T @ fresh))
    assert path @ path.T == pytest.approx(paths.pinned_walk(INNER)[0], abs=0.03)


def test_a_geodesic_has_even_steps_that_add_up_to_its_chords_angle():
    angles = np.arccos(np.diagonal(paths.geodesic(INNER), 1, 1, 2))
    assert angles == pytest.approx(np.tile(np.arccos(INNER[:, :1, -1]) / 6, 6))


def test_a_path_that_ends_where_it_began_cannot_decide():
    found = measure("path-alignment", planted_model(TABLE, NOISE[:, [0, 1, 2, 0]]), TABLE)
    assert "ends where it began" in found.statistics["gain"].undefined
