import numpy as np
import pytest
from sklearn.cluster import KMeans

from claimtest.studies.trajectory.stats.clusters import k_means, matched_share


@pytest.mark.parametrize("k", [2, 3, 5, 8])
def test_k_means_finds_the_clusters_that_scikit_learn_finds(k):
    rng = np.random.default_rng(k)
    points = rng.normal(size=(27, 200)).cumsum(axis=0)
    labels = k_means(points @ points.T, k, rng)
    inertia = sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in range(k))
    assert inertia == pytest.approx(KMeans(k, n_init=50, random_state=0).fit(points).inertia_, 0.01)


def test_identical_points_make_one_cluster():
    assert set(k_means(np.ones((6, 6)), 3, np.random.default_rng(0))) == {0}


def test_renaming_clusters_costs_no_agreement():
    assert matched_share(np.array([0, 0, 1, 1, 2]), np.array([2, 2, 0, 0, 1])) == 1
    assert matched_share(np.array([0, 0, 0, 1]), np.array([1, 1, 0, 0])) == 0.75
