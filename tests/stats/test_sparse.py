"""Probes on sparse counts equal scikit-learn's on the dense matrix."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from claimtest.language.controls import bag_of_tokens
from claimtest.stats.folds import Fold
from claimtest.stats.sparse import SparseFold

RNG = np.random.default_rng(0)
PROMPTS = [RNG.zipf(1.5, size).clip(max=300).tolist() for size in RNG.integers(3, 9, 120)]
COUNTS, FOLD = bag_of_tokens(PROMPTS), Fold(np.arange(90), np.arange(90, 120))
TEMPLATES = np.append(np.arange(119) % 3, 3)  # The last has no training row.


def dense(sets):
    x = COUNTS.toarray()
    means = [x[:90][sets[:90] == each] for each in range(4)]
    x = x - np.array([(rows if len(rows) else x[:90]).mean(axis=0) for rows in means])[sets]
    x = StandardScaler().fit(x[:90]).transform(x)
    return x[:90], x[90:]


@pytest.mark.parametrize("sets", [0 * TEMPLATES, TEMPLATES], ids=["all", "within templates"])
def test_ridge_and_logistic_equal_scikit_learns(sets):
    ours, (train, test) = SparseFold.of(COUNTS, FOLD, sets, standardise=True), dense(sets)
    targets, labels = RNG.normal(size=(90, 2)) + 5, RNG.integers(3, size=90)
    expected = Ridge(10).fit(train, targets).predict(test)
    np.testing.assert_allclose(ours.ridge(targets, 10), expected, atol=1e-6)
    theirs = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=5000)
    odds = np.exp(ours.logistic(labels[:, None], 1.0)[:, 0])
    chances = theirs.fit(train, labels).predict_proba(test)
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), chances, atol=5e-3)


def test_the_counts_are_each_tokens_and_the_length():
    np.testing.assert_array_equal(bag_of_tokens([[7, 9, 7], [9]]).toarray(), [[2, 1, 3], [0, 1, 1]])


def test_many_rows_of_many_tokens_take_little_memory():
    prompts = np.random.default_rng(0).integers(20_000, size=(10_000, 8))
    fold, labels = Fold(np.arange(8000), np.arange(8000, 10_000)), prompts[:8000, :1] % 2
    tracemalloc.start()
    counts = bag_of_tokens(prompts.tolist())
    SparseFold.of(counts, fold, np.zeros(10_000, int), standardise=True).logistic(labels, 1.0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sparse.issparse(counts)
    assert peak < 50e6  # The dense matrix alone would be 1,570 MB.
