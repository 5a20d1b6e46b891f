import numpy as np
import pytest
from scipy.stats import binomtest

from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import exact, mean, rank_p, share, undefined
from claimtest.stats.intervals import interval
from claimtest.stats.verdicts import judge

AROUND_1 = mean([0.9, 1.1] * 10, range(20))  # Its interval is 0.931 to 1.069.


def finding(estimate, **requirement):
    return judge({"x": estimate}, {"x": Requirement(**requirement)})


@pytest.mark.parametrize(
    ("requirement", "verdict"),
    [
        ({"above": 0}, "supported"),
        ({"above": 0.93}, "supported"),
        ({"above": 0.95}, "inconclusive"),
        ({"above": 1.05}, "inconclusive"),
        ({"above": 1.07}, "refuted"),
        ({"below": 0}, "refuted"),
        ({"below": 0.95}, "inconclusive"),
        ({"below": 1.05}, "inconclusive"),
        ({"below": 1.07}, "supported"),
        ({"between": (0.9, 1.1)}, "supported"),
        ({"between": (0.99, 1.01)}, "inconclusive"),
        ({"between": (0.9, 1.01)}, "inconclusive"),
        ({"between": (-1, 0.9)}, "refuted"),
    ],
)
def test_the_whole_interval_decides(requirement, verdict):
    assert finding(AROUND_1, **requirement).verdict == verdict


def test_an_inconclusive_verdict_says_what_would_settle_it():
    assert "about 238 groups would settle it" in finding(AROUND_1, above=0.98).reason


def test_the_groups_advised_for_a_perfect_score_are_enough():
    reason = finding(share([True] * 16, range(16)), above=0.9).reason
    advised = int(reason.split("about ")[1].split()[0])
    assert finding(share([True] * advised, range(advised)), above=0.9).verdict == "supported"


def test_under_five_groups_nothing_is_decided():
    found = finding(mean([9, 9.1, 9.2, 9.3], range(4)), above=0)
    assert (found.verdict, "4 groups" in found.reason) == ("inconclusive", True)


def test_no_events_in_few_groups_does_not_show_that_there_are_none():
    assert finding(share(np.zeros(203), np.arange(203) // 7), below=0.05).verdict == "inconclusive"


@pytest.mark.parametrize(
    "estimate", [exact(1 + 1e-7), mean(1 + 1e-7 + np.linspace(-1, 1, 9), range(9))]
)
def test_a_margin_within_rounding_is_reported_as_such(estimate):
    found = finding(estimate, above=1)
    assert (found.verdict, "rounding" in found.reason) == ("inconclusive", True)


def test_nan_is_an_error_and_an_undefined_value_is_inconclusive():
    assert finding(mean([1, 2, np.nan, 4, 5], range(5)), above=0).verdict == "error"
    assert finding(undefined("nothing can flip"), above=0).verdict == "inconclusive"


def test_a_rank_threshold_that_the_draws_cannot_reach_is_invalid():
    assert finding(rank_p(9, np.zeros(10)), below=0.05).verdict == "error"
    assert finding(rank_p(9, np.zeros(50)), below=0.05).verdict == "supported"
    assert finding(rank_p(0, np.zeros(50)), below=0.05).verdict == "refuted"


def test_one_refuted_requirement_refutes_and_all_must_hold_to_support():
    def verdict(a, b):
        required = {"a": Requirement(above=a), "b": Requirement(above=b)}
        return judge({"a": AROUND_1, "b": AROUND_1}, required).verdict

    assert [verdict(0, 0), verdict(0, 1), verdict(1, 2)] == ["supported", "inconclusive", "refuted"]
    # Two requirements share the 5%, so a threshold that one alone would clear is in doubt.
    assert interval(AROUND_1, 0.975).low < 0.93
    assert verdict(0, 0.93) == "inconclusive"


def test_a_share_of_single_rows_has_scipys_exact_interval():
    found, expected = (
        interval(share(np.arange(20) < 3, range(20))),
        binomtest(3, 20).proportion_ci(),
    )
    assert (found.low, found.high) == pytest.approx(expected)
