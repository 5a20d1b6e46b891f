from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, t

from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import (
    combine,
    exact,
    mean,
    of_means,
    over_seeds,
    rank_p,
    share,
    undefined,
)
from claimtest.stats.intervals import interval
from claimtest.stats.verdicts import judge

AROUND_1 = mean([0.9, 1.1] * 10, range(20))  # Its interval is 0.951 to 1.049.


def finding(estimate, early=False, alpha=0.05, **requirement):
    return judge({"x": estimate}, {"x": Requirement(**requirement)}, early=early, alpha=alpha)


def several(*thresholds):
    required = {f"x{index}": Requirement(above=each) for index, each in enumerate(thresholds)}
    return judge(dict.fromkeys(required, AROUND_1), required)


@pytest.mark.parametrize(
    ("requirement", "verdict"),
    [
        ({"above": 0}, "supported"),
        ({"above": 0.94}, "supported"),
        ({"above": 0.96}, "inconclusive"),
        ({"above": 1.04}, "inconclusive"),
        ({"above": 1.07}, "refuted"),
        ({"below": 0}, "refuted"),
        ({"below": 0.96}, "inconclusive"),
        ({"below": 1.04}, "inconclusive"),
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
    # With s = 0.1026, t s / sqrt(n) first falls under 0.02 at n = 104.
    found = finding(AROUND_1, above=0.98)
    assert "about 104 groups would settle it" in found.reason
    assert found.needed == (20, 104, "groups")


def test_advice_for_three_seeds_uses_the_critical_value_of_the_seeds_advised():
    enough = next(n for n in range(4, 99) if t.ppf(0.975, n - 1) / np.sqrt(n) < 0.7)
    assert finding(over_seeds([-1, 0, 1]), above=-0.7).needed == (3, enough, "seeds")


def test_no_number_is_advised_where_more_data_would_not_help():
    close = finding(AROUND_1, above=0.9999)
    assert (close.needed, "even 2,000 groups" in close.reason) == (None, True)
    for estimate in (exact(1), mean(np.zeros(9), range(9)), undefined("nothing can flip")):
        assert finding(estimate, above=1).needed is None


def test_advice_covers_every_requirement_unless_one_would_refute():
    def needed(*thresholds):
        return several(*thresholds).needed

    assert needed(0.97, 0.98) == needed(0.98)
    assert needed(0.97, 0.9999) is None
    assert needed(1.03)[1] < needed(1.03, 0.9999)[1] < needed(0.98)[1]


def test_a_value_that_needs_one_group_names_it():
    found = finding(of_means(np.divide, [1] * 5, [0, 0, 1, 0, 0], groups=[*"abcde"]), above=0)
    assert 'cannot be computed without the group "c"' in found.reason


def test_the_groups_advised_for_a_perfect_score_are_enough():
    reason = finding(share([True] * 16, range(16)), above=0.9).reason
    advised = int(reason.split("about ")[1].split()[0])
    assert finding(share([True] * advised, range(advised)), above=0.9).verdict == "supported"


def test_under_five_groups_nothing_is_decided():
    found = finding(mean([9, 9.1, 9.2, 9.3], range(4)), above=0)
    assert (found.verdict, "4 groups" in found.reason) == ("inconclusive", True)
    assert found.needed == (4, 5, "groups")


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
    verdicts = [several(*thresholds).verdict for thresholds in [(0, 0), (0, 1), (1, 2)]]
    assert verdicts == ["supported", "inconclusive", "refuted"]


def test_requirements_share_the_error_to_refute_but_not_to_support():
    cases = [(0.94, 0.94), (1.06,), (0, 1.06), (0, 1.1)]
    assert [(found.verdict, found.level) for found in (several(*each) for each in cases)] == [
        ("supported", 0.95),
        ("refuted", 0.95),
        ("inconclusive", 0.975),
        ("refuted", 0.975),
    ]


def test_a_look_with_less_error_to_spend_has_a_wider_interval():
    found = finding(AROUND_1, alpha=0.01, above=0.94)
    assert (found.verdict, found.level) == ("inconclusive", 0.99)
    assert f"[{interval(AROUND_1, 0.99).low:.4g}, " in found.reason


@pytest.mark.parametrize(
    ("requirement", "verdict"),
    [
        ({"above": 0}, "supported"),
        ({"above": 2}, "inconclusive"),
        ({"below": 0}, "refuted"),
        ({"below": 2}, "inconclusive"),
        ({"between": (-1, 0)}, "refuted"),
        ({"between": (0, 2)}, "inconclusive"),
        ({"between": (2, 3)}, "inconclusive"),
    ],
)
def test_an_early_look_decides_only_what_more_training_cannot_undo(requirement, verdict):
    rising = replace(AROUND_1, learning="rises")
    assert finding(rising, early=True, **requirement).verdict == verdict
    assert finding(combine(abs, rising), early=True, **requirement).verdict == "inconclusive"
    assert finding(rising, **requirement) == finding(AROUND_1, early=True, **requirement)


def test_a_rank_waits_for_the_last_look():
    assert finding(rank_p(9, np.zeros(50)), early=True, below=0.05).verdict == "inconclusive"
    assert finding(rank_p(9, np.zeros(10)), early=True, below=0.05).verdict == "error"


def test_a_share_of_single_rows_has_scipys_exact_interval():
    found, expected = (
        interval(share(np.arange(20) < 3, range(20))),
        binomtest(3, 20).proportion_ci(),
    )
    assert (found.low, found.high) == pytest.approx(expected)
