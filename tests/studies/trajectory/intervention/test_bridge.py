import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from claimtest.stats.folds import grouped_folds
from claimtest.studies.trajectory.intervention.bridge import crossing_auroc, held_out_line

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(2, 60))
GROUPS = np.arange(60) // 3


def test_the_line_is_scikit_learns_on_the_same_folds():
    folds = grouped_folds(GROUPS, 5, np.random.default_rng(1))
    splits = [(fold.train, fold.test) for fold in folds]
    expected = cross_val_predict(LinearRegression(), X[:, None], X + NOISE, cv=splits)
    np.testing.assert_allclose(held_out_line(X, X + NOISE, folds), expected, atol=1e-6)


def test_the_auroc_is_scikit_learns_with_ties_and_with_a_group_left_out():
    score, crossed = X.round(), X + NOISE > 0
    found = crossing_auroc(score, crossed, GROUPS)
    assert found.value == pytest.approx(roc_auc_score(crossed, score))
    assert found.without["0"] == pytest.approx(roc_auc_score(crossed[3:], score[3:]))


def test_a_perfect_ranking_of_two_crossings_decides_nothing():
    crossed = np.sort(X)[-2] <= X
    assert "2 of 60 closure prompts crossed" in crossing_auroc(X, crossed, GROUPS).undefined
