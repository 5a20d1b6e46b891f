"""The probe that measures share. An audit of these parameters fits every measure that has them.

probe = Probe(trial, params)
found = probe.classify({"layer 3": states[:, 3], "layer 4": states[:, 4]}, data["class"])
return Result(found.statistics, draws=found.draws)
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from claimtest.errors import ModelError
from claimtest.language import controls
from claimtest.language.splits import Validation, ValidationParams, halves_of
from claimtest.measures.base import Stat, Trial
from claimtest.spec.fields import Number
from claimtest.stats import scores
from claimtest.stats.auroc import auroc
from claimtest.stats.estimates import Array, Estimate
from claimtest.stats.folds import Fold, grouped_folds
from claimtest.stats.linear import Reduction, ridge
from claimtest.stats.logistic import logistic
from claimtest.stats.selection import Candidate, HeldOut, Scoring, best_of, cross_validate
from claimtest.stats.sparse import SparseFold, one_hot

INNER_FOLDS = 3
# The dense solvers are quicker on few rows or columns, and their work grows as the cube of those.
DENSE_UP_TO = 400

REGRESSION = {
    "r": Stat("Correlation of the held-out predictions with the target.", none=0),
    "r2": Stat("The share of the target's variance that held-out predictions explain.", none=0),
}
CLASSIFICATION = {
    "macro_f1": Stat("Macro-F1 of the held-out predictions of the class."),
    "f1_skill": Stat("Macro-F1, rescaled so that chance is 0.", none=0),
    "accuracy": Stat("The share of held-out rows that are given the right class."),
}
SCORES: dict[str, Scoring] = {
    "r": scores.pearson,
    "r2": scores.r2,
    "macro_f1": scores.macro_f1,
    "f1_skill": scores.f1_skill,
    "accuracy": scores.accuracy,
    "auroc": auroc,
}

Features = Array | Mapping[str, Array]
"""(rows, width), or several named candidates of which the best is reported."""
Target = Array | Callable[[Array], Array]
"""(rows,) or (rows, targets); or a function that fits it on the given rows and returns all."""


class ProbeParams(ValidationParams):
    features: Literal["model", "tokens", "templates"] = "model"
    """In place of the model's features: token counts and length, or the row's template alone."""
    variation: Literal["all", "within-templates"] = "all"
    """`within-templates` first takes each template's mean from the features and numeric target."""
    selection: Literal["nested", "best"] = "nested"
    """Of several candidates, one is chosen inside each fold, or else the best score is reported."""
    components: Annotated[int, Field(ge=1)] | None = None
    """Reduce the features to this many principal components, inside each fold."""
    standardise: bool = True
    """Scale each column by its standard deviation in the training rows."""
    alpha: Annotated[Number, Field(gt=0)] = 10.0
    """The penalty of the ridge."""
    c: Annotated[Number, Field(gt=0)] = 1.0
    """The inverse penalty of the logistic probe, whose classes are weighted equally."""


@dataclass(frozen=True)
class Probed:
    statistics: dict[str, Estimate]
    draws: dict[str, list[float]]
    """Each statistic for every labelling, if an audit asked for many. For `Result.draws`."""
    held_out: HeldOut
    chosen: str
    """The candidate that won most often."""
    candidates: dict[str, float]
    """Each candidate's own held-out score, in the statistic that chose between them."""


def scored(
    trial: Trial,
    held: HeldOut,
    names: Collection[str],
    fit: Candidate,
    folds: list[Fold],
    classes: Array | None,
) -> tuple[dict[str, Estimate], dict[str, list[float]]]:
    """The first labelling's estimates, and the values of all labellings if there are several.

    `held` is what `fit` predicts over `folds`. It is fitted again on halves of them.
    """
    halves = replace(halves_of(trial, folds, classes), learning="rises")
    refits = (cross_validate(fit, half) for half in halves.folds)
    first = held.truth[:, 0], held.predicted[:, 0], trial.data["group"][held.rows]
    drawn = names if held.truth.shape[1] > 1 else ()
    again = [{n: each.scored(SCORES[n])[0] for n in names} for each in refits]
    return (
        halves.widen({name: SCORES[name](*first) for name in names}, again),
        {name: held.scored(SCORES[name]).tolist() for name in drawn},
    )


@dataclass(frozen=True)
class Probe(Validation):
    params: ProbeParams
    beside: Array | None = None
    """Columns that join the features of every fit, standardised and never reduced or replaced."""

    def rival(self) -> "Probe":
        """For the other side of a comparison, whose features no baseline replaces."""
        return replace(self, params=self.params.model_copy(update={"features": "model"}))

    def regress(self, features: Features, target: Target, *, by: str = "r") -> Probed:
        """Ridge. Gives the statistics of `REGRESSION`, and chooses a candidate `by` one of them."""
        fixed = None if callable(target) else self.labellings(target, controls.remapped_means)

        def candidate(x: Array, fold: Fold) -> tuple[Array, Array]:
            y = fixed
            if callable(target):
                y = self.labellings(target(fold.train), controls.remapped_means)
            assert y is not None
            y = self._varying(y, fold)
            if sparse.issparse(x):
                return y[fold.test], self._sparse(x, fold).ridge(y[fold.train], self.params.alpha)
            train, test = self._columns(x, fold)
            return y[fold.test], ridge(train, y[fold.train], self.params.alpha)(test)

        return self.best(candidate, features, REGRESSION, by)

    def classify(self, features: Features, classes: Array, *, by: str = "macro_f1") -> Probed:
        """Logistic regression. Gives the statistics of `CLASSIFICATION`."""
        y = self.class_codes(classes)

        def candidate(x: Array, fold: Fold) -> tuple[Array, Array]:
            return y[fold.test], self.logits(x, y, fold).argmax(axis=-1)

        return self.best(candidate, features, CLASSIFICATION, by, y[:, 0])

    def logits(self, x: Array, y: Array, fold: Fold) -> Array:
        """One fold's logistic probe on its test rows: (rows, draws, classes)."""
        if sparse.issparse(x):
            return self._sparse(x, fold).logistic(y[fold.train], self.params.c)
        train, test = self._columns(x, fold)
        return logistic(train, y[fold.train], c=self.params.c)(test)

    def design(self, x: Array, fold: Fold) -> tuple[Any, Any]:
        """One fold's training and test rows as the probe reads them: matrices or operators."""
        if not sparse.issparse(x):
            return self._columns(x, fold)
        found = self._sparse(x, fold)
        return found.train, found.test

    def best(
        self,
        fit: Callable[[Array, Fold], tuple[Array, Array]],
        features: Features,
        statistics: Mapping[str, Stat],
        by: str,
        classes: Array | None = None,
    ) -> Probed:
        """Cross-validate `fit` on each candidate's features, and score the best."""
        named = self._candidates(features)
        inner = self._inner_folds if self.params.selection == "nested" else None
        fits = [partial(fit, x) for x in named.values()]
        held, winners, each = best_of(fits, self.folds, SCORES[by], inner)
        # A refit goes through the folds in order, and keeps each one's winner.
        chosen = cycle(fits[winner] for winner in winners[:, 0])
        return Probed(
            *scored(self.trial, held, statistics, lambda f: next(chosen)(f), self.folds, classes),
            held,
            list(named)[Counter(winners[:, 0].tolist()).most_common(1)[0][0]],
            dict(zip(named, each[:, 0].tolist(), strict=True)),
        )

    def _inner_folds(self, rows: Array) -> list[Fold]:
        """Candidates compete on what the outer folds hold out, using training rows alone."""
        units = self.params.units(self.trial.data)[rows]
        folds = grouped_folds(units, INNER_FOLDS, self.trial.rng("inner folds"))
        return [fold.among(rows) for fold in folds]

    def _tokens(self) -> list[list[int]]:
        return self.trial.model.encode(self.trial.data)

    def _candidates(self, features: Features) -> Mapping[str, Array]:
        if (kind := self.params.features) != "model":
            tokens = kind == "tokens"
            x = controls.bag_of_tokens(self._tokens()) if tokens else one_hot(self.templates)
            return {kind: x.toarray() if min(x.shape) <= DENSE_UP_TO else x}
        named = features if isinstance(features, Mapping) else {"features": features}
        for name, x in named.items():
            if len(bad := np.flatnonzero(~np.isfinite(x).reshape(len(x), -1).all(axis=1))):
                raise ModelError(f'{self.trial.data.origins[bad[0]]}: "{name}" is not finite')
        return {name: x.reshape(len(x), -1) for name, x in named.items()}

    def _varying(self, values: Array, fold: Fold) -> Array:
        if self.params.variation == "all":
            return values
        means = controls.template_means(values, self.templates, fold.train)
        return values - means[self.templates]

    def _sparse(self, x: Any, fold: Fold) -> SparseFold:
        """As `_columns`, for a baseline's counts."""
        x = x if self.beside is None else sparse.hstack([x, self.beside], format="csr")
        within = self.params.variation == "within-templates"
        sets = self.templates if within else np.zeros(x.shape[0], np.intp)
        return SparseFold.of(x, fold, sets, standardise=self.params.standardise)

    def _columns(self, x: Array, fold: Fold) -> tuple[Array, Array]:
        """The training and test rows, as the probe reads them."""
        # A baseline keeps all its columns: it should be as strong as it can be.
        components = self.params.components if self.params.features == "model" else None
        blocks = [(x, components), *([] if self.beside is None else [(self.beside, None)])]
        train, test = [], []
        for block, count in blocks:
            block = self._varying(block, fold)
            seen = block[fold.train]
            reduce = Reduction.fit(seen, standardise=self.params.standardise, components=count)
            train.append(reduce(seen))
            test.append(reduce(block[fold.test]))
        return np.hstack(train), np.hstack(test)
