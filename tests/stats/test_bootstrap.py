import numpy as np
import pytest
from scipy import stats

from claimtest.stats.bootstrap import critical_values
from claimtest.stats.estimates import mean
from claimtest.stats.intervals import interval

SKEWED = np.random.default_rng(0).exponential(size=30)


def bounds(values, groups):
    found = interval(mean(values, groups))
    return found.low, found.high


def test_the_long_side_is_the_bootstraps_and_a_little_more_and_the_short_side_students():
    centred = SKEWED - SKEWED.mean()
    resampled = np.random.default_rng(1).choice(centred, (100_000, 30))
    plain = -np.quantile(stats.ttest_1samp(resampled, 0, axis=1).statistic, 0.025)
    below, above = critical_values(centred, 30, 0.025)
    assert below == pytest.approx(stats.t.ppf(0.975, 29))
    assert plain < above < 1.3 * plain


def test_the_interval_ignores_the_groups_order_and_names_and_mirrors_with_their_sign():
    low, high = bounds(SKEWED, range(30))
    assert bounds(SKEWED[::-1], [f"g{7 * i}" for i in range(30)]) == pytest.approx((low, high))
    assert bounds(-SKEWED, range(30)) == pytest.approx((-high, -low))


def test_many_normal_groups_get_students_interval():
    values = np.random.default_rng(0).normal(size=5000)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert bounds(values, range(5000)) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("n", [5, 16, 200, 1000])
def test_one_event_among_ties_has_a_finite_bound_no_less_than_the_exact_one(n):
    exact = stats.binomtest(1, n).proportion_ci().high
    assert exact < bounds(np.arange(n) == 0, range(n))[1] < np.inf


def test_groups_of_unequal_size_get_a_wider_interval_for_the_same_spread():
    sizes = np.resize([1, 9], 30)
    uneven = mean(np.repeat(SKEWED, sizes), np.repeat(range(30), sizes))
    reach = uneven.value - interval(uneven).low
    assert reach > 1.2 * stats.t.ppf(0.975, 29) * stats.sem(uneven.deviations)
