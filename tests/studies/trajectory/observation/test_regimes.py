import numpy as np
import pytest

from claimtest.studies.trajectory.observation import regimes

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(("k", "expected"), [(2, 14), (3, 18), (4, 21), (5, 22), (8, 24)])
def test_equal_bins_of_27_transitions_begin_their_last_at_the_last_cut(k, expected):
    assert regimes.onset(regimes.clock(27, k)) == expected


def test_an_onset_is_never_early_and_needs_a_run_of_two():
    assert regimes.onset(np.array([0] * 3 + [1] * 24)) == 12
    assert regimes.onset(np.array([0] * 15 + [1] + [0] * 4 + [1] * 7)) == 20
    assert np.isnan(regimes.onset(np.arange(27) % 2))


def test_onsets_agree_when_they_are_neighbours_and_a_missing_one_agrees_with_none():
    assert regimes.agreement(np.array([20, 20, 21, 21, 21]), 27) == 1
    assert regimes.agreement(np.array([12, 20, 21, np.nan]), 27) == 1 / 6


def test_detrending_leaves_nothing_of_a_pure_clock():
    clock = np.arange(10.0)[:, None] * RNG.normal(size=5) + RNG.normal(size=5)
    assert np.trace(regimes.standardised_products(clock)) == pytest.approx(10 * 5)
    assert not regimes.standardised_products(clock, 1).any()


def test_random_cuts_are_k_runs():
    labels = regimes.random_cuts(27, 5, RNG)
    assert set(labels) == set(range(5))
    assert (np.diff(labels) >= 0).all()


def test_a_matched_drift_has_the_same_distance_at_each_lag_and_no_special_place():
    series = RNG.normal(size=(20, 3000))
    series[15] *= 3
    series = series.cumsum(axis=0)
    drift = regimes.matched_drift(series @ series.T, 3000, RNG)
    for lag in (1, 4):
        real, matched = (((x[lag:] - x[:-lag]) ** 2).sum(axis=1) for x in (series, drift))
        assert matched.mean() == pytest.approx(real.mean(), rel=0.1)
        assert matched.max() / matched.min() < 1.5 < real.max() / real.min()
