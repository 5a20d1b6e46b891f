"""Whether one layer's readback predicts the next."""

from typing import Literal

import numpy as np

from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.stats.estimates import Array, difference, of_means
from claimtest.stats.folds import Fold
from claimtest.stats.linear import ridge
from claimtest.studies.trajectory.observation import layer_maps
from claimtest.studies.trajectory.refitting import with_refits

BASELINES = ("identity", "mean", "shuffled")
NAMES = ("r2", *(f"{name}_r2" for name in BASELINES))


class FitParams(layer_maps.MapParams):
    predictor: Literal["ridge", "carry-over"] = "ridge"
    """`carry-over` has one slope: the next layer's mean, plus a share of the present offset."""


def carry_over(before: Array, after: Array, new: Array) -> Array:
    offset, level = before - before.mean(axis=0), after.mean(axis=0)
    squares = np.vdot(offset, offset)
    slope = np.vdot(offset, after - level) / squares if squares else 0.0
    return level + slope * (new - before.mean(axis=0))


def squared_errors(
    before: Array, after: Array, fold: Fold, params: FitParams, rng: np.random.Generator
) -> Array:
    """Each test row's error under the predictor, each baseline, and the test rows' own mean."""
    x, y, new, truth = before[fold.train], after[fold.train], before[fold.test], after[fold.test]
    # What each training row weighs in each prediction. There are fewer of them than columns of y.
    shares = ridge(x, np.eye(len(x)), params.alpha)(new)
    predicted = shares @ y if params.predictor == "ridge" else carry_over(x, y, new)
    guesses = predicted, new, y.mean(axis=0), shares @ rng.permutation(y), truth.mean(axis=0)
    return np.stack([((truth - guess) ** 2).sum(axis=1) for guess in guesses])


def mean_r2(error: Array, total: Array) -> float:
    return 1 - np.mean(error / total)


@Measure(
    "readback-fit",
    FitParams,
    {
        "r2": Stat("Held-out R squared of the next readback, averaged over layers.", none=0),
        "identity_r2": Stat("That of repeating the present readback."),
        "mean_r2": Stat("That of the training rows' mean."),
        "shuffled_r2": Stat("That of a ridge fitted on shuffled pairs."),
        "over_identity": Stat("R squared less that of repeating the present readback.", none=0),
        "over_mean": Stat("R squared less that of the mean.", none=0),
        "over_shuffled": Stat("R squared less that of shuffled pairs.", none=0),
    },
    effect="r2",
    audits=["untrained", "carry-over"],
    scales=layer_maps.SCALES,
    causal=True,
)
def readback_fit(trial: Trial, params: FitParams) -> Result:
    """Predict each layer's readback centre and spread from those of the layer before."""
    folds = layer_maps.splits(trial.data, params, trial.rng("splits"))
    z = layer_maps.coordinates(layer_maps.centred_readback(trial, params))
    steps, rng = range(z.shape[1] - 1), trial.rng("pairs")

    def fit(folds: list[Fold]) -> Result:
        # A row adds only to the splits that test it.
        errors = np.zeros((len(BASELINES) + 2, len(z), len(folds), len(steps)))
        for split, fold in enumerate(folds):
            for at in steps:
                found = squared_errors(z[:, at], z[:, at + 1], fold, params, rng)
                errors[:, fold.test, split, at] = found
        *each, total = errors
        layer_maps.require_variation(total.sum(axis=0))
        scores = (of_means(mean_r2, error, total, groups=trial.data["group"]) for error in each)
        curves = 1 - (errors[:-1].sum(axis=1) / total.sum(axis=0)).mean(axis=1)
        named = dict(zip([params.predictor, *BASELINES], curves, strict=True))
        figure = by_layer("Predicting the next readback", "R²", steps, named)
        return Result(dict(zip(NAMES, scores, strict=True)), [figure])

    result = with_refits(trial, fit, folds)
    r2 = result.statistics
    leads = {f"over_{name}": difference(r2["r2"], r2[f"{name}_r2"]) for name in BASELINES}
    return Result(r2 | leads, result.figures)
