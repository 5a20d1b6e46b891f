"""Random forests that are fitted, asked once and dropped, for nulls that refit hundreds."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from claimtest.progress import track
from claimtest.stats.estimates import Array

T = TypeVar("T")
R = TypeVar("R")

# Starting a worker takes about as long as growing this many trees.
TREES_FOR_A_WORKER = 2000


@dataclass(frozen=True)
class Forest:
    """scikit-learn's `RandomForestClassifier` with balanced-subsample weights, tree for tree.

    Growing the trees directly skips the cloning and validation that it repeats for each one, which
    on a few hundred rows is most of its time.
    """

    trees: int
    depth: int
    leaf: int
    seed: int

    def chances(self, x: Array, labels: Array, classes: int, queries: Array) -> Array:
        """Fit on `x` (rows, features) and codes from 0, then predict: (queries, classes)."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        x, queries = np.asfortranarray(x, np.float32), np.ascontiguousarray(queries, np.float32)
        if not (np.isfinite(x).all() and np.isfinite(queries).all()):
            raise ValueError("a forest's features must be finite in float32")
        present, codes = np.unique(labels, return_inverse=True)
        state, total = np.random.RandomState(self.seed), np.zeros((len(queries), len(present)))
        tree = DecisionTreeClassifier(
            max_depth=self.depth,
            min_samples_leaf=self.leaf,
            max_features="sqrt",
            random_state=state,
        )
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for seed in state.randint(np.iinfo(np.int32).max, size=self.trees):
                state.seed(seed)
                weights = _balanced_bootstrap(codes, state)
                state.seed(seed)
                tree.fit(x, codes, weights, check_input=False)
                total += tree.predict_proba(queries, check_input=False)
        chances = np.zeros((len(queries), classes))
        chances[:, present] = total / self.trees
        return chances


def _balanced_bootstrap(codes: Array, state: np.random.RandomState) -> Array:
    """How often each row is drawn, scaled so that the classes drawn weigh the same."""
    counts = np.bincount(state.randint(0, len(codes), len(codes)), minlength=len(codes))
    sizes = np.bincount(codes, counts)
    return counts * (len(codes) / (np.count_nonzero(sizes) * sizes.clip(1)))[codes]


def cores() -> int:
    """The cores that this process is given: `OMP_NUM_THREADS`, or else all that it may use."""
    from joblib import cpu_count

    wanted = os.getenv("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(wanted), cpu_count()) if wanted.isdecimal() and int(wanted) else cpu_count()


def on_every_core(refit: Callable[[T], R], jobs: Sequence[T], *, trees: int) -> list[R]:
    """`refit` of each job, in order. A job grows `trees` trees, which says how many workers pay.

    Workers are processes, since much of a small tree's time is Python's.
    """
    from joblib import Parallel, delayed

    workers = max(1, min(cores(), len(jobs), len(jobs) * trees // TREES_FOR_A_WORKER))
    results = Parallel(workers, return_as="generator")(delayed(refit)(job) for job in jobs)
    return list(track(results, "refits", total=len(jobs)))
