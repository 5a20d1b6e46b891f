import numpy as np
import pytest
from scipy import stats

from claimtest.stats.estimates import mean, share
from claimtest.stats.intervals import interval
from claimtest.stats.ratios import margin, share_kept


def test_the_share_kept_has_fiellers_bounds():
    rng, n = np.random.default_rng(0), 400
    half = rng.normal(size=(2, n // 2))
    whole, part = np.hstack([half, -half]) + np.array([[1], [0.4]])  # With no skew to allow for.
    cov, t = np.cov(part, whole) / n, stats.t.ppf(0.975, n - 1)
    means = np.array([part.mean(), whole.mean()])
    (aa, ab), (_, bb) = np.outer(means, means) - t**2 * cov
    found = interval(share_kept(mean(part + 3, range(n)), mean(whole + 3, range(n)), 3, 0.95))
    assert [found.low, found.high] == pytest.approx(sorted(np.roots([bb, -2 * ab, aa])), abs=2e-3)


def test_its_bounds_agree_with_the_margin_where_all_groups_agree_on_the_whole():
    whole, part = share([True] * 24, range(24)), share(np.arange(24) < 5, range(24))
    high = interval(share_kept(part, whole, 0, 0.95)).high
    under, over = (interval(margin(high + step, part, whole, 0)).low for step in (-0.01, 0.01))
    assert under < 0 < over


def test_a_share_of_what_may_be_nothing_has_no_bounds():
    whole = mean([-1, 1, -2, 2, 1, 0.5], range(6))
    assert "may be zero" in share_kept(whole, whole, 0, 0.95).undefined
