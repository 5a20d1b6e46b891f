import numpy as np

from claimtest.stats.intervals import interval
from claimtest.stats.rankings import count_above, rank

GROUPS = np.arange(20)


def bounds(estimate):
    found = interval(estimate)
    return found.value, found.low, found.high


def test_cells_far_apart_have_an_exact_rank_and_count_and_close_ones_a_range():
    noise = np.random.default_rng(0).standard_normal((5, 20))
    cells = np.array([[50], [30], [30.1], [10], [0]]) + noise - noise.mean(axis=1, keepdims=True)
    assert bounds(rank(cells, 3, GROUPS, 0.95)) == (4, 4, 4)
    assert bounds(rank(cells, 1, GROUPS, 0.95)) == (3, 2, 3)
    assert bounds(count_above(cells, 20, GROUPS, 0.95)) == (3, 3, 3)
    assert bounds(count_above(cells, 30.05, GROUPS, 0.95)) == (2, 1, 3)


def test_among_equal_cells_the_best_is_seldom_called_first_nor_any_called_above_their_mean():
    rng, first, above = np.random.default_rng(0), 0, 0
    for _ in range(400):
        cells = rng.exponential(size=(30, 20))
        first += bounds(rank(cells, cells.mean(axis=1).argmax(), GROUPS, 0.95))[2] == 1
        above += bounds(count_above(cells, 1, GROUPS, 0.95))[1] > 0
    assert max(first, above) <= 20


def test_an_event_never_seen_is_not_ruled_out():
    assert bounds(count_above(np.zeros((3, 20)), 0.05, GROUPS, 0.95)) == (0, 0, 3)
    assert bounds(count_above(np.zeros((3, 20)), 0.5, GROUPS, 0.95)) == (0, 0, 0)
