import numpy as np
import pytest
from scipy import stats

from claimtest.stats.estimates import bounded, difference, exact, mean, share
from claimtest.stats.gaffke import nearest_to_end
from claimtest.stats.intervals import interval


@pytest.mark.parametrize("n", [3, 16, 60])
@pytest.mark.parametrize("shape", [(0.1, 1), (1, 0.1), (2, 2)])
def test_the_bound_is_the_quantile_that_drawing_the_weights_gives(n, shape):
    rng = np.random.default_rng(n)
    gaps = rng.beta(*shape, n)
    means = rng.dirichlet(np.ones(n + 1), 50_000)[:, :n] @ gaps
    assert np.mean(means < nearest_to_end(gaps, n, 0.025)) == pytest.approx(0.025, abs=0.004)


def test_groups_that_are_nearly_all_or_nothing_get_nearly_the_exact_bound():
    found = interval(
        bounded(mean((np.arange(20) < 3) + 1e-4 * np.arange(20) / 20, range(20)), 0, 1)
    )
    expected = stats.binomtest(3, 20).proportion_ci()
    assert (found.low, found.high) == pytest.approx(expected, abs=2e-3)


def test_a_bounded_mean_allows_for_events_not_seen_and_a_change_in_it_does_so_near_a_limit():
    jitter, unseen = np.linspace(0, 0.02, 16), 1 - 0.025 ** (1 / 16)
    low, middle = (bounded(mean(base + jitter, range(16)), 0, 1) for base in (0, 0.5))
    assert interval(middle).high > 0.5 + 0.5 * unseen
    assert interval(difference(low, exact(0))).high > unseen
    assert interval(difference(middle, exact(0))).high < 0.52


def test_a_share_whose_groups_are_alike_is_surer_than_if_each_were_one_trial():
    found = interval(share(np.arange(128) % 2, np.arange(128) // 8))
    assert found.low > stats.binomtest(8, 16).proportion_ci().low + 0.1
