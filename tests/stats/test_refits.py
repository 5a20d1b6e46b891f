"""An interval covers the error of what was fitted."""

import numpy as np
import pytest

from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import combine, mean
from claimtest.stats.folds import Fold
from claimtest.stats.intervals import interval
from claimtest.stats.refits import Halves
from claimtest.stats.verdicts import judge


def residual(rng, train=12, test=200):
    """The test rows' mean less the training rows', whose true value is 0."""
    values, rows = rng.normal(size=train + test), np.arange(train + test)
    fold = Fold(rows[:train], rows[train:])
    halves = Halves.of([fold], rows, rng)
    found = mean(values[fold.test] - values[fold.train].mean(), fold.test)
    again = [
        {"x": values[fold.test].mean() - values[half.train].mean()} for (half,) in halves.folds
    ]
    return halves.widen({"x": found}, again)["x"]


def test_halves_vary_as_much_as_fresh_training_sets_would():
    rng = np.random.default_rng(0)
    variances = [np.var(residual(rng, test=5).refits, ddof=1) for _ in range(500)]
    assert np.mean(variances) == pytest.approx(1 / 12, rel=0.1)


def test_a_small_training_set_is_not_hidden_by_a_large_test_set():
    rng = np.random.default_rng(0)
    found = [interval(combine(lambda x: 2 * x, residual(rng))) for _ in range(100)]
    assert np.mean([each.low < 0 < each.high for each in found]) >= 0.95


def test_advice_says_when_the_fit_needs_more_training_groups():
    estimate = residual(np.random.default_rng(0))
    found = judge({"x": estimate}, {"x": Requirement(above=estimate.value - 0.2)})
    assert "the fit's 12 training groups grow to" in found.reason
    assert found.needed[1] > 2 * found.needed[0]


def test_one_training_group_gives_no_verdict():
    found = judge({"x": residual(np.random.default_rng(0), train=1)}, {"x": Requirement(below=99)})
    assert (found.verdict, "one training group" in found.reason) == ("inconclusive", True)


def test_a_half_keeps_whole_groups_every_class_and_the_test_rows():
    groups, classes = np.repeat(range(10), 3), np.arange(30) < 3
    fold = Fold(np.arange(24), np.arange(24, 30))
    for (half,) in Halves.of([fold], groups, np.random.default_rng(0), classes).folds:
        assert set(np.bincount(groups[half.train])) <= {0, 3}
        assert (len(half.train) in (12, 15), classes[half.train].sum()) == (True, 3)
        assert half.test is fold.test
