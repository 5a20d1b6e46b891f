import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr, spearmanr

from claimtest.studies.trajectory.stats.distances import cosine_distances, pair_correlation, ranked

RNG = np.random.default_rng(0)
A = RNG.normal(size=(14, 5))
B = A + RNG.normal(size=A.shape)
GROUPS = np.array(list("aaabbcccccddee"))


def test_the_correlation_and_its_jackknife_are_scipys_over_the_pairs_that_remain():
    found = pair_correlation(cosine_distances(A), cosine_distances(B), GROUPS)
    assert found.value == pytest.approx(pearsonr(pdist(A, "cosine"), pdist(B, "cosine"))[0])
    for name in "abcde":
        distances = (pdist(side[name != GROUPS], "cosine") for side in (A, B))
        assert found.without[name] == pytest.approx(pearsonr(*distances)[0])


def test_ranked_distances_give_spearmans_correlation():
    found = pair_correlation(ranked(cosine_distances(A)), ranked(cosine_distances(B)), GROUPS)
    assert found.value == pytest.approx(spearmanr(pdist(A, "cosine"), pdist(B, "cosine"))[0])


def test_rows_that_are_all_alike_have_no_correlation():
    same = cosine_distances(np.tile(A[0], (14, 1)))
    assert "do not vary" in pair_correlation(same, cosine_distances(B), GROUPS).undefined
