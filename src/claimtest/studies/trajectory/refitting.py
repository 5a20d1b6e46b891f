"""Intervals that cover the error of what a measure fits."""

from collections.abc import Callable
from dataclasses import replace

from claimtest.language.splits import halves_of
from claimtest.measures.base import Result, Trial
from claimtest.stats.estimates import Array
from claimtest.stats.folds import Fold
from claimtest.stats.refits import values_of


def with_refits(
    trial: Trial,
    fit: Callable[[list[Fold]], Result],
    folds: list[Fold],
    classes: Array | None = None,
) -> Result:
    """`fit(folds)`, whose statistics carry their spread over halves of the training groups."""
    whole, halves = fit(folds), halves_of(trial, folds, classes)
    again = [values_of(fit(half).statistics) for half in halves.folds]
    return replace(whole, statistics=halves.widen(whole.statistics, again))
