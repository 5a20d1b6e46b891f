"""Groups that all agree do not show that another would."""

import numpy as np
import pytest

from claimtest.run.derived import swept
from claimtest.spec.claim import Sweep
from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import difference, exact, mean, over_seeds, over_splits, share
from claimtest.stats.intervals import interval, standard_error
from claimtest.stats.verdicts import judge

SIX = range(6)
UNSEEN = 1 - 0.025 ** (1 / 6)  # The share of groups that six draws miss one time in forty.


def finding(estimate, **threshold):
    return judge({"x": estimate}, {"x": Requirement(**threshold)})


@pytest.mark.parametrize(
    "estimate",
    [
        mean(np.zeros(6), SIX),
        mean(1e-8 * np.arange(6), SIX),
        over_seeds([0, 0, 0]),
        difference(mean(SIX, SIX), mean(SIX, SIX)),
    ],
    ids=["mean", "rounding", "seeds", "difference"],
)
@pytest.mark.parametrize("threshold", [{"below": 5}, {"above": 5}])
def test_with_no_known_range_it_decides_nothing(estimate, threshold):
    found = finding(estimate, **threshold)
    assert (found.verdict, "agree exactly" in found.reason) == ("inconclusive", True)


@pytest.mark.parametrize("events", [[1] * 6, [0] * 6, [1, 0] * 3])
def test_a_difference_of_equal_shares_allows_for_groups_not_seen(events):
    found = interval(difference(share(events, SIX), share(events, SIX)))
    assert (found.low, found.high) == pytest.approx((-UNSEEN, UNSEEN))


def test_one_group_that_differs_does_not_narrow_the_interval():
    same, one = (share(np.arange(100) < count, range(100)) for count in (0, 1))
    assert interval(difference(one, same)).low < 0.9 * interval(difference(same, same)).low + 0.01


def test_a_sweeps_mean_of_perfect_shares_is_no_surer_than_each():
    points = [{"x": share([1] * 6, SIX)}] * 3
    found = swept(Sweep(over="dose", values=[1, 2, 3]), points, 0.95)
    assert interval(found["x mean"]).low == pytest.approx(1 - UNSEEN)
    assert finding(found["x slope"], between=(-0.01, 0.01)).verdict == "inconclusive"


def test_enough_groups_that_agree_do_settle_a_share():
    same = share([1] * 400, range(400))
    assert finding(difference(same, same), between=(-0.01, 0.01)).verdict == "supported"


def test_an_identity_needs_no_groups():
    assert finding(exact(0), below=0.01).verdict == "supported"


def test_overlapping_splits_give_the_error_of_the_groups_however_many_are_drawn():
    rng = np.random.default_rng(0)
    groups = rng.normal(size=40)
    subsets = [rng.permutation(groups)[:30].mean() for _ in range(2000)]
    found = standard_error(over_splits(subsets, 0.75, (-9, 9)))
    assert found == pytest.approx(groups.std(ddof=1) / np.sqrt(40), rel=0.05)
