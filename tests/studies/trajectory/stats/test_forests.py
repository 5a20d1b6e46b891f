import os

import numpy as np
import pytest
from joblib import cpu_count
from sklearn.ensemble import RandomForestClassifier

from claimtest.studies.trajectory.stats import forests
from claimtest.studies.trajectory.stats.forests import Forest, cores, on_every_core


def test_a_forest_equals_scikit_learns_even_with_a_rare_and_a_missing_class():
    rng = np.random.default_rng(0)
    x, queries = rng.normal(size=(2, 150, 9))
    labels = np.where(x[:, 0] + rng.normal(size=150) > 0.5, 3, 0)
    labels[0] = 1
    stock = RandomForestClassifier(
        12, max_depth=6, min_samples_leaf=4, class_weight="balanced_subsample", random_state=42
    )
    chances = Forest(12, depth=6, leaf=4, seed=42).chances(x, labels, 5, queries)
    np.testing.assert_allclose(chances[:, [0, 1, 3]], stock.fit(x, labels).predict_proba(queries))
    assert not chances[:, [2, 4]].any()


def test_features_that_are_not_finite_are_refused():
    x = np.array([[0.0], [np.nan]])
    with pytest.raises(ValueError, match="finite"):
        Forest(1, 1, 1, 0).chances(x, np.array([0, 1]), 2, x)


@pytest.mark.parametrize(("setting", "expected"), [("1", 1), ("1,4", 1), ("", None), ("999", None)])
def test_cores_follow_omp_num_threads(monkeypatch, setting, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert cores() == (expected or cpu_count())


def test_only_large_work_goes_to_other_processes_and_it_keeps_its_order(monkeypatch):
    monkeypatch.setattr(forests, "cores", lambda: 2)
    for trees, here in ((1, True), (forests.TREES_FOR_A_WORKER, False)):
        found = on_every_core(lambda job: (job, os.getpid()), range(4), trees=trees)
        assert [job for job, _ in found] == [0, 1, 2, 3]
        assert all((pid == os.getpid()) == here for _, pid in found)
