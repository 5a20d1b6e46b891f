from itertools import permutations

import numpy as np
import pytest

from claimtest.stats.vectors import unit
from claimtest.studies.trajectory.observation import paths

METRICS = [paths.alignment, paths.detour, paths.curvature]


def arc(points, angle):
    """Equal steps along a great circle."""
    angles = np.linspace(0, angle, points)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)[None]


def test_a_straight_line_has_alignment_1_and_no_curvature():
    inner = paths.gram(np.outer([0.0, 1, 3, 4], [1, 2, 2])[None])
    assert paths.alignment(inner) == pytest.approx(1)
    assert paths.curvature(inner) == pytest.approx(0, abs=1e-7)


def test_n_orthogonal_steps_have_alignment_one_over_root_n_and_turn_at_right_angles():
    inner = paths.gram(np.tri(10, 9, -1)[None])
    assert paths.alignment(inner) == pytest.approx(1 / 3)
    assert paths.curvature(inner) == pytest.approx(np.pi / 2)


def test_an_arc_turns_by_its_step_and_has_the_detour_of_its_squared_chords():
    inner = paths.gram(arc(5, 1.0))
    assert paths.curvature(inner) == pytest.approx(0.25)
    assert paths.detour(inner) == pytest.approx(4 * np.sin(0.125) ** 2 / np.sin(0.5) ** 2)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("points", [4, 5, 7])
def test_the_shuffled_mean_is_the_mean_over_every_order(metric, points):
    path = unit(np.random.default_rng(0).standard_normal((3, points, 6)).cumsum(axis=1))
    orders = [[0, *middle, points - 1] for middle in permutations(range(1, points - 1))]
    expected = np.mean([metric(paths.gram(path[:, order])) for order in orders], axis=0)
    np.testing.assert_allclose(metric.shuffled(paths.gram(path)), expected)


def test_a_short_path_lists_every_other_order_and_a_long_one_draws_them():
    rng = np.random.default_rng(0)
    assert [order.tolist() for order in paths.interior_orders(4, 50, rng)] == [[0, 2, 1, 3]]
    drawn = np.array(paths.interior_orders(12, 50, rng))
    assert (np.sort(drawn) == np.arange(12)).all()
    assert (drawn[:, [0, -1]] == [0, 11]).all()
    assert len(np.unique(drawn, axis=0)) == 50


def test_a_matched_walk_keeps_the_step_angles_and_forgets_its_direction():
    path = np.pad(arc(6, 2.0), [(0, 0), (0, 0), (0, 4000)])
    inner = paths.gram(paths.matched_walk(path, np.random.default_rng(0)))[0]
    # With no memory, cosines multiply along the walk.
    apart = np.abs(np.subtract.outer(range(6), range(6)))
    np.testing.assert_allclose(inner, np.cos(0.4) ** apart, atol=0.03)
    np.testing.assert_allclose(np.diag(inner, 1), np.cos(0.4))


def test_reordered_steps_are_the_same_steps_between_the_same_ends():
    points = np.tri(9, 8, -1)[None] * np.arange(1, 9)
    moved = paths.reordered_steps(points, np.random.default_rng(0))
    lengths = np.linalg.norm(np.diff(moved[0], axis=0), axis=1).tolist()
    assert lengths != sorted(lengths) == list(range(1, 9))
    assert lengths[-1] == 8
    np.testing.assert_array_equal(moved[:, [0, -1]], points[:, [0, -1]])
