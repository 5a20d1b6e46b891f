import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from claimtest.stats import estimates, scores
from claimtest.stats.intervals import interval, standard_error
from claimtest.stats.vectors import principal_axes

RNG = np.random.default_rng(0)
X, Y = RNG.normal(3, 1, (2, 40))
GROUPS = np.repeat(np.arange(10), 4)


def by_group(values):
    return values.reshape(10, 4).mean(axis=1)


def test_a_mean_has_students_interval_over_groups_or_a_wider_one():
    low, high = stats.ttest_1samp(by_group(X), 0).confidence_interval()
    found = interval(estimates.mean(X, GROUPS))
    assert (found.value, found.n, found.unit) == (pytest.approx(X.mean()), 10, "groups")
    assert found.low <= low + 1e-12 < high - 1e-12 <= found.high


def test_a_correlation_has_an_interval_no_narrower_than_students_on_fishers_scale():
    estimate = estimates.correlation(X, 3 * X + Y, GROUPS)
    found, error = interval(estimate), standard_error(estimate) / (1 - estimate.value**2)
    low, high = np.tanh(stats.t.interval(0.95, 9, np.arctanh(estimate.value), error))
    assert -1 < found.low < low < high < found.high <= 1


def test_a_perfect_score_on_few_groups_is_as_uncertain_as_a_perfect_share():
    classes = np.arange(40) % 2
    found = interval(scores.macro_f1(classes, classes, GROUPS))
    assert (found.low, found.high) == pytest.approx(stats.binomtest(10, 10).proportion_ci())


def test_repeating_rows_within_a_group_adds_no_certainty():
    once, often = estimates.mean(X, GROUPS), estimates.mean(np.tile(X, 9), np.tile(GROUPS, 9))
    assert interval(often).low == pytest.approx(interval(once).low)


def test_leaving_sums_out_equals_leaving_rows_out():
    quick = estimates.correlation(X, X + Y, GROUPS)
    slow = estimates.jackknife(lambda rows: stats.pearsonr(X[rows], (X + Y)[rows])[0], GROUPS)
    assert quick.value == pytest.approx(slow.value)
    assert quick.without == pytest.approx(slow.without)


def test_a_difference_is_paired_on_shared_groups_and_not_on_others():
    a, b = estimates.mean(X, GROUPS), estimates.mean(X + Y / 100, GROUPS)
    assert standard_error(estimates.difference(a, b)) == pytest.approx(stats.sem(by_group(Y)) / 100)
    apart = estimates.difference(a, estimates.mean(Y, GROUPS + 10))
    welch = np.hypot(stats.sem(by_group(X)), stats.sem(by_group(Y)))
    assert standard_error(apart) == pytest.approx(welch, rel=0.05)
    assert apart.n == 10


@pytest.mark.parametrize("hits", [0, 3, 29])
def test_a_share_has_the_exact_bound_on_its_groups(hits):
    events = np.repeat(np.arange(29) < hits, 7)
    found = interval(estimates.share(events, np.repeat(np.arange(29), 7)))
    assert (found.low, found.high) == pytest.approx(stats.binomtest(hits, 29).proportion_ci())


def test_one_large_group_does_not_lend_its_share_the_weight_of_many():
    groups = np.r_[np.zeros(1000), np.arange(1, 30)]
    assert interval(estimates.share(groups == 0, groups)).low < 0.5


def test_seeds_need_three_and_groups_five():
    assert interval(estimates.over_seeds([1, 2])).low is None
    assert interval(estimates.over_seeds([1, 2, 3])).low is not None
    assert interval(estimates.mean(X[:16], GROUPS[:16])).low is None
    assert interval(estimates.mean(X[:20], GROUPS[:20])).low is not None


def test_a_rank_p_counts_itself_and_ties():
    assert estimates.rank_p(5, [1, 2, 3]).value == 1 / 4
    assert estimates.rank_p(2, [1, 2, 3]).value == 3 / 4
    assert np.isnan(estimates.rank_p(5, [1, np.nan]).value)


def test_tolerances_add_up():
    found = interval(estimates.difference(estimates.exact(3, 0.1), estimates.exact(1, 0.2)))
    assert (found.low, found.high) == pytest.approx((1.7, 2.3))


@pytest.mark.parametrize("shape", [(30, 5), (5, 30)])
def test_principal_axes_equal_scikit_learns(shape):
    rows = np.random.default_rng(1).standard_normal(shape) + 10
    (centre, axes, variances), pca = principal_axes(rows), PCA(3).fit(rows)
    np.testing.assert_allclose(centre, pca.mean_)
    np.testing.assert_allclose(axes[:3], pca.components_, atol=1e-9)
    np.testing.assert_allclose(variances[:3], pca.explained_variance_)


@pytest.mark.parametrize("shape", [(30, 5), (5, 30)])
@pytest.mark.parametrize("length", [0, 3])
def test_rows_on_a_line_or_a_point_still_get_a_whole_set_of_axes(shape, length):
    steps = np.arange(shape[0])
    _, axes, variances = principal_axes(np.outer(steps, length * np.eye(shape[1])[2]))
    np.testing.assert_allclose(axes @ axes.T, np.eye(5), atol=1e-12)
    np.testing.assert_allclose(variances, [length**2 * steps.var(ddof=1), 0, 0, 0, 0], atol=1e-9)
