"""What the answer loses when heads, attention, MLPs or blocks are knocked out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import model_validator

from claimtest.data.records import column_name
from claimtest.data.table import Table
from claimtest.engine import changes
from claimtest.engine.requests import Rows
from claimtest.language import replacing
from claimtest.language.answers import COLUMNS, Answers
from claimtest.language.components import Circuit, ComponentParams
from claimtest.language.means import Means, weights_of
from claimtest.language.positions import Positions, locate
from claimtest.language.splits import given_split, halves_of
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.logit_difference import accuracy
from claimtest.measures.score_curves import sorted_scores
from claimtest.measures.variants import first_and_draws
from claimtest.spec.fields import Text
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array, Estimate, difference, mean, of_means
from claimtest.stats.folds import Fold
from claimtest.stats.refits import Halves

if TYPE_CHECKING:
    from torch import Tensor

    from claimtest.engine.changes import Change

    Knockout = Callable[[Answers, Indices], replacing.Fill]
    """The fill for some rows of the table, given their answers and their numbers."""

STATISTICS = {
    "drop": Stat("The logit difference before the ablation, less that after it.", none=0),
    "share_lost": Stat("The drop over the logit difference before.", none=0),
    "accuracy_drop": Stat("The accuracy before, less that after.", none=0),
    "logit_difference": Stat("The logit difference before the ablation."),
    "accuracy": Stat("The accuracy before the ablation."),
}


class AblationParams(ComponentParams):
    positions: Positions = "all"
    """The tokens edited: `all`, `last`, numbers, a range such as `1..-1`, or `{of: COLUMN}`."""
    fill: Literal["mean", "zero"] | None = None
    """What a component outputs instead. By default its mean; a whole block is always skipped."""
    mean_over: Text = "prompt"
    """The column of prompts that the mean is taken over: in the training rows, if the data
    have a split. Each position has its own, among rows of one `template`, or else of one length."""

    @model_validator(mode="after")
    def _fits_the_site(self) -> Self:
        if self.skips and self.fill:
            raise ValueError('a whole block is skipped, so it takes no "fill"; name a "site"')
        return self

    @property
    def skips(self) -> bool:
        return not self.heads and self.site == "block"


def losses(before: Array, after: Array, data: Table) -> dict[str, Estimate]:
    groups = data["group"]
    return {
        "drop": mean(before - after, groups),
        "share_lost": of_means(np.divide, before - after, before, groups=groups),
        "accuracy_drop": difference(accuracy(before, data), accuracy(after, data)),
        "logit_difference": mean(before, groups),
        "accuracy": accuracy(before, data),
    }


class MeanFill:
    """Fills with means over the training rows, or over all rows if there is no split."""

    def __init__(self, trial: Trial, params: AblationParams) -> None:
        data, source = trial.data, column_name(params.mean_over)
        every = np.arange(len(data))
        split = given_split(data) if len(set(data.columns.get("split", ()))) > 1 else None
        fold = split or Fold(every, every)
        self.means = Means(trial.model, data, params.positions, fold.train, source=source)
        # The error of a mean over the very prompts that are scored is in their own spread.
        apart = params.components == "named" and (source != "prompt" or split is not None)
        self.halves = halves_of(trial, [fold]) if apart else Halves([], 0)
        trains = [half.train for (half,) in self.halves.folds]
        self.refit_weights = weights_of(trains, [fold.train] * len(trains), len(data))

    def of(self, circuits: Sequence[Circuit], weights: Array | None = None) -> Knockout:
        """With several `weights`, the variants of a case take them in turn."""
        values: dict[tuple[int, Site], Array] = {}
        for site, blocks in replacing.blocks_by_site(circuits).items():
            found = np.moveaxis(self.means.values(site, blocks, weights), 2, 0)
            values |= {(block, site): each for block, each in zip(blocks, found, strict=True)}

        def knockout(answers: Answers, rows: Indices) -> replacing.Fill:
            find = self.means.finder(answers, rows)

            def mean(own: Array, edited: Rows) -> Array:
                return own[edited.case // len(answers.sequences) % len(own), find(edited)]

            return lambda block, site: changes.replace(partial(mean, values[block, site]))

        return knockout


def zero(states: Tensor, _rows: Rows, _input: Tensor) -> Tensor:
    return 0 * states


def skip(_states: Tensor, _rows: Rows, block_input: Tensor) -> Tensor:
    return block_input


@Measure(
    "ablation",
    AblationParams,
    STATISTICS,
    effect="drop",
    audits=["random-components", "zero-ablation"],
    columns=COLUMNS,
)
def ablation(trial: Trial, params: AblationParams) -> Result:
    """Knock components out, and see how much of the logit difference goes with them."""
    model, data = trial.model, trial.data
    answers, circuits = params.prepared(trial)
    before, notes, halves = answers.unedited(), answers.notes, None

    def ablated(circuits: Sequence[Circuit], knockout: Knockout) -> Array:
        scores, frozen = [], params.attention == "frozen"
        for rows in replacing.parts(len(data)):
            part = Answers.of(model, data.take(rows))
            fill, positions = knockout(part, rows), locate(params.positions, part)
            scores.append(replacing.replaced_scores(part, circuits, fill, positions, frozen=frozen))
        return np.hstack(scores)

    if params.skips or params.fill == "zero":
        change: Change = skip if params.skips else zero
        after = ablated(circuits, lambda _answers, _rows: lambda _block, _site: change)
    else:
        means = MeanFill(trial, params)
        after, halves = ablated(circuits, means.of(circuits)), means.halves
        if again := circuits[:1] * len(halves.folds):
            after = np.vstack([after, ablated(again, means.of(again, means.refit_weights))])
        notes = [means.means.note, *notes]
    statistics, draws = first_and_draws(
        lambda scores: losses(before, scores, data),
        after,
        drawn=params.components == "random",
        halves=halves,
    )
    figures = params.figures(model, (before - after[: len(circuits)]).mean(axis=1), "drop")
    shown = sorted_scores({"before": before, "ablated": after[0]})
    return Result(statistics, [shown, *figures], notes, draws)
