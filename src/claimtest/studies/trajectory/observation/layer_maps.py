"""The linear map from one layer's readback to the next, and the signature that sums it up."""

from functools import reduce
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import Undecidable
from claimtest.language.controls import column
from claimtest.measures.base import Trial
from claimtest.spec.fields import Number, Scale
from claimtest.stats.estimates import Array, Estimate, over_splits
from claimtest.stats.folds import Fold, grouped_folds
from claimtest.stats.linear import ridge, row_space
from claimtest.stats.vectors import unit
from claimtest.studies.trajectory.observation.readback import (
    Readback,
    ReadbackParams,
    TopK,
    readback,
)

PARTS = 4
"""A split tests on one part in this many."""
SKETCH = 32
SINGULAR_VALUES = 64

SCALES: dict[Scale, dict[str, Any]] = {"smoke": {"top_k": 100, "splits": 3}}


class MapParams(ReadbackParams):
    top_k: TopK = 5000
    """K: how many rows of the output matrix are read back from each state."""
    top_k_share: Annotated[Number, Field(gt=0, le=1)] = 1.0
    """Read back only this share of K. A sweep of it suits any size of vocabulary."""
    alpha: Annotated[Number, Field(gt=0)] = 0.01
    """The penalty of the ridge. Columns are not scaled."""
    splits: Annotated[int, Field(ge=1, le=100)] = 5
    """How many times a random quarter of the groups is held out."""
    hold_out: Literal["group", "template"] = "group"
    """`template` holds out a quarter of the templates as well."""


def centred_readback(trial: Trial, params: MapParams) -> Readback:
    if trial.model.shape.depth < 2:
        raise Undecidable("A model of one block has no transition between layers.")
    top_k = max(2, round(params.top_k * params.top_k_share))
    return readback(trial, params.model_copy(update={"top_k": top_k}), centred=True)


def coordinates(found: Readback) -> Array:
    """Z: the centre and the spread, (prompts, layers, width + 1)."""
    return np.concatenate([found.centre, found.spread[..., None]], axis=-1)


def splits(data: Table, params: MapParams, rng: np.random.Generator) -> list[Fold]:
    held = [column(data, name) for name in dict.fromkeys(["group", params.hold_out])]
    if (count := len(set(data["group"]))) < 2 * PARTS:
        raise Undecidable(f"Testing on a quarter takes {2 * PARTS} or more groups; found {count}.")
    found = []
    for _ in range(params.splits):
        cuts = [grouped_folds(values, PARTS, rng)[0] for values in held]
        train = reduce(np.intersect1d, (cut.train for cut in cuts))
        test = reduce(np.intersect1d, (cut.test for cut in cuts))
        if min(len(train), len(test)) < 2:
            raise Undecidable("Holding out both groups and templates leaves too few rows.")
        found.append(Fold(train, test))
    return found


def across_splits(values: ArrayLike, limits: tuple[float, float] = (0, 1)) -> Estimate:
    """The mean of one value for each of `splits`."""
    return over_splits(values, 1 - 1 / PARTS, limits)


def require_variation(amounts: Array) -> None:
    if not (amounts > 0).all():
        raise Undecidable("At some layer the prompts share one readback, so no map can be fitted.")


def signatures(trial: Trial, z: Array, folds: list[Fold], alpha: float) -> Array:
    """The signature of each transition's map, in each split: (splits, transitions, columns)."""
    sketches = unit(trial.rng("sketch").standard_normal((2, SKETCH, z.shape[-1])))
    return trial.model.remember(_signatures, z, [fold.train for fold in folds], alpha, sketches)


def _signatures(_model: Model, z: Array, rows: list[Array], alpha: float, sketches: Array) -> Array:
    def one(before: Array, after: Array) -> Array:
        # The map is `shares @ after`, and zero outside the rows' span. Both are far narrower
        # than the model, so the map itself is never formed.
        shares = ridge(before, np.eye(len(before)), alpha).weights
        within = row_space(before - before.mean(axis=0)).T @ shares @ after
        singular = np.sqrt(np.linalg.eigvalsh(within @ within.T).clip(0))[::-1]
        sketch = sketches[0] @ shares @ (after @ sketches[1].T)
        return np.concatenate([sketch.ravel(), spectrum_summary(singular)])

    steps = range(z.shape[1] - 1)
    return np.array([[one(z[train, at], z[train, at + 1]) for at in steps] for train in rows])


def spectrum_summary(singular: Array) -> Array:
    """The leading singular values at unit length; their mean, SD and largest; and three ranks."""
    top = singular[:SINGULAR_VALUES]
    require_variation(top.sum())
    shares = top[top > 0] / top.sum()
    effective_rank = np.exp(-shares @ np.log(shares))
    ranks = 1 + np.searchsorted(np.cumsum(unit(top) ** 2), [0.9, 0.95])
    shape = np.pad(unit(top), (0, SINGULAR_VALUES - len(top)))
    return np.array([*shape, top.mean(), top.std(), top.max(), effective_rank, *ranks])
