import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from claimtest.studies.trajectory.intervention.flips import deranged


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(0, 99))
def test_a_derangement_moves_every_row_that_has_company_and_only_within_its_stratum(labels, seed):
    labels = np.array(labels)
    strata = [np.flatnonzero(labels == label) for label in (1, 2, 3)]
    order = deranged(strata, len(labels), np.random.default_rng(seed))
    assert sorted(order) == list(range(len(labels)))
    assert (labels[order] == labels).all()
    movable = (labels > 0) & (np.bincount(labels)[labels] > 1)
    assert ((order != np.arange(len(labels))) == movable).all()
