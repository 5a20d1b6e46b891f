"""What the answer loses when a direction, or the span of several, is taken out of the states."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from claimtest.engine import changes
from claimtest.engine.requests import Edit, Intervention, Rows
from claimtest.errors import DataError, shown
from claimtest.language.answers import COLUMNS, Answers
from claimtest.language.directions import (
    DirectionParams,
    Directions,
    directions,
    supplied_vectors,
)
from claimtest.language.means import Means, weights_of
from claimtest.language.positions import locate
from claimtest.language.splits import halves_of
from claimtest.measures import ablation
from claimtest.measures.base import Measure, Result, Trial
from claimtest.measures.score_curves import sorted_scores
from claimtest.measures.variants import first_and_draws
from claimtest.stats.estimates import Array
from claimtest.stats.linear import row_space
from claimtest.stats.vectors import unit


class SubspaceParams(DirectionParams):
    fill: Literal["mean", "zero"] = "mean"
    """What the states become within the subspace. The mean is that of the training rows."""


@Measure(
    "subspace-ablation",
    SubspaceParams,
    ablation.STATISTICS,
    effect="drop",
    audits=["random-vectors", "shuffled-vectors", "zero-ablation"],
    columns=COLUMNS,
)
def subspace_ablation(trial: Trial, params: SubspaceParams) -> Result:
    """Project a fitted direction, or the span of a file's vectors, out of held-out prompts."""
    model, layers = trial.model, trial.model.layers(params.layers)
    found = directions(trial, params, _span(trial, params))
    if params.fill == "mean" and params.vector and params.direction == "own":
        found = _refitting_the_mean(trial, found)
    data = trial.data.take(found.rows)
    answers = Answers.of(model, data)
    positions, notes = locate(params.positions, answers), [*found.notes, *answers.notes]
    if params.fill == "mean":
        centre, note = _centres(trial, params, found, answers)
        notes.append(note)

    def without(spans: Iterable[changes.Operand], first: int, count: int) -> Intervention:
        edits = []
        for index, span in enumerate(spans):
            own = partial(centre, index, first) if params.fill == "mean" else None
            edits.append(Edit(layers[index], changes.project_out(span, own), positions))
        return answers.in_variants(edits, count)

    if found.vectors.shape[3] == 1:
        interventions = [without(found.by_case(answers), 0, len(found.vectors))]
    else:
        # A file's span is the same for every row, and is costly to invert for each.
        interventions = [without(spans, at, 1) for at, spans in enumerate(found.vectors[:, 0])]
    before, after = answers.unedited(), answers.edited(interventions)
    statistics, values = first_and_draws(
        lambda scores: ablation.losses(before, scores, data),
        after,
        drawn=params.direction != "own",
        halves=found.halves,
    )
    figure = sorted_scores({"before": before, "ablated": after[0]})
    return Result(statistics, [figure], notes, values)


def _span(trial: Trial, params: SubspaceParams) -> Array | None:
    """As many vectors as the file's span has dimensions, so that a random one can match it."""
    if params.vector is None or (vectors := supplied_vectors(trial, params.vector)) is None:
        return None
    span, width = row_space(unit(vectors)).T, trial.model.shape.width
    if 2 * len(span) > width:
        raise DataError(
            f"the {len(vectors)} vectors of {shown(params.vector)} span {len(span)} of the "
            f"stream's {width} dimensions. Removing most of the stream says nothing of these "
            "vectors; keep those that the claim is about."
        )
    return span


def _refitting_the_mean(trial: Trial, found: Directions) -> Directions:
    """A file's vectors are not fitted, but a mean over other rows than those scored is."""
    if "split" not in trial.data:
        return found
    halves = halves_of(trial, found.folds)
    return replace(found, halves=halves, vectors=found.vectors.repeat(1 + len(halves.folds), 0))


def _centres(
    trial: Trial, params: SubspaceParams, found: Directions, answers: Answers
) -> tuple[Callable[[int, int, Rows], Array], str]:
    """The mean of each case's own training rows, by layer, first variant and row; and its note."""
    fits = [found.folds, *found.halves.folds]
    trains, whole = [f.train for fit in fits for f in fit], [f.train for f in found.folds]
    weights = weights_of(trains, whole * len(fits), len(trial.data))
    rows = np.unique(np.concatenate(whole))
    means = Means(trial.model, trial.data, params.positions, rows, together=True)
    values = means.values("block", trial.model.layers(params.layers), weights)
    find, fit = means.finder(answers, found.rows), found.of_case(answers) % len(values)

    def centre(layer: int, first: int, edited: Rows) -> Array:
        return values[fit[first * len(answers.sequences) + edited.case], find(edited), layer]

    return centre, means.note
