"""A cross-validated probe with its interval and its shuffled-label null."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, r2_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.contest import Contest, Side, Timed, absolute_error
from benchmarks.setting import Setting
from claimtest.data.source import SETS, Request
from claimtest.measures.base import Trial
from claimtest.measures.probing import Probe, Probed, ProbeParams
from claimtest.stats.estimates import Array, jackknife
from claimtest.stats.folds import codes_of
from claimtest.stats.intervals import standard_error
from claimtest.studies.trajectory.observation import margins

SAMPLED_DRAWS = 5


@dataclass(frozen=True)
class Kind:
    """One probe, as claimtest and as scikit-learn do it."""

    name: str
    method: Callable[[Probe, Array, Array], Probed]
    statistic: str
    estimator: Any
    metric: Callable[[Array, Array], float]
    tolerance: float


RIDGE = Kind("ridge", Probe.regress, "r2", Ridge(10), r2_score, tolerance=1e-8)
LOGISTIC = Kind(
    "logistic",
    Probe.classify,
    "macro_f1",
    LogisticRegression(class_weight="balanced", max_iter=1000),
    partial(f1_score, average="macro"),
    # scikit-learn's default stops short of the optimum, which changes a few predictions.
    tolerance=0.03,
)


def contests(setting: Setting) -> Iterator[Contest]:
    source = SETS["relation-graphs"](groups=setting.sized(tiny=6, small=16, large=80))
    table = source.load(Request("quick", setting.model.single_tokens))
    model = setting.model.reading(table)
    trial = Trial(model, table, draws=setting.sized(tiny=5, small=200, large=200))
    states = model.states(model.encode(table))[:, model.layers("precursor")]
    x = states.mean(axis=1, dtype=np.float64)
    shift = margins.layer_margins(trial, margins.MarginParams()).shift[:, -1]
    classes = codes_of(table["class"])

    yield contest(RIDGE, trial, x, shift)
    yield contest(LOGISTIC, trial, x, classes)


def contest(kind: Kind, trial: Trial, x: Array, target: Array) -> Contest:
    """Both sides return the score, its standard error, and the score of each draw."""
    real, null = ProbeParams(), ProbeParams(labels="shuffled")
    method, statistic, metric = kind.method, kind.statistic, kind.metric

    def ours() -> list[float]:
        found = method(Probe(replace(trial, draws=0), real), x, target).statistics[statistic]
        draws = method(Probe(trial, null), x, target).draws[statistic]
        return [found.value, standard_error(found), *draws]

    folds = [(fold.train, fold.test) for fold in Probe(trial, real).folds]
    shuffled = method(Probe(replace(trial, draws=SAMPLED_DRAWS), null), x, target).held_out.truth
    pipeline = make_pipeline(StandardScaler(), kind.estimator)
    predict = partial(cross_val_predict, pipeline, x, cv=folds)

    def refitted() -> Timed:
        start, predicted = perf_counter(), predict(target)
        found = jackknife(lambda rows: metric(target[rows], predicted[rows]), trial.data["group"])
        middle, draws = perf_counter(), [metric(labels, predict(labels)) for labels in shuffled.T]
        seconds = middle - start + (perf_counter() - middle) * trial.draws / SAMPLED_DRAWS
        return Timed(seconds, [found.value, standard_error(found), *draws])

    rival = Side(
        "scikit-learn, a refit for each draw",
        refitted,
        target=10,
        sample=lambda values: values[: 2 + SAMPLED_DRAWS],
        warm_up=lambda: predict(target),
        note=f"{SAMPLED_DRAWS} draws timed, and scaled to {trial.draws}",
    )
    work = f"{kind.name} probe, {x.shape[0]} by {x.shape[1]}, interval and {trial.draws} null draws"
    return Contest(work, Side("claimtest", ours), [rival], kind.tolerance, absolute_error)
