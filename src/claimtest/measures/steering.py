"""How the answer moves when a vector is added to the states."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from claimtest.engine import changes
from claimtest.engine.requests import Edit
from claimtest.errors import DataError
from claimtest.language.answers import COLUMNS, Answers
from claimtest.language.directions import DirectionParams, directions, supplied_vectors
from claimtest.language.positions import locate
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.variants import Estimates, first_and_draws
from claimtest.spec.fields import Number
from claimtest.spec.figures import Lines, Series
from claimtest.stats.estimates import Array, difference, mean, share, undefined

MAX_DOSES = 50

Doses = Annotated[
    list[Number],
    Field(min_length=1, max_length=MAX_DOSES),
    BeforeValidator(
        lambda value: value if isinstance(value, list) else [value],
        json_schema_input_type=float | list[float],
    ),
]


class SteeringParams(DirectionParams):
    dose: Doses = Field(default_factory=lambda: [0.5, 1.0, 2.0])
    """One multiple of the vector, or several for a dose-response curve."""


def response(doses: Array, shifts: Array, before: Array, groups: Array) -> Estimates:
    """doses: rising, with 0 among them. shifts: (doses, rows)."""
    strongest, centred = shifts[len(doses) - 1 - np.abs(doses[::-1]).argmax()], doses - doses.mean()
    flat = undefined("the only dose is 0")
    varied = len(doses) > 1
    return {
        "shift": mean(strongest, groups),
        "slope": mean(centred @ shifts / (centred @ centred), groups) if varied else flat,
        "rising": share((np.diff(shifts, axis=0) > 0).all(axis=0), groups) if varied else flat,
        "won_over": difference(share(before + strongest > 0, groups), share(before > 0, groups)),
        "logit_difference": mean(before, groups),
    }


@Measure(
    "steering",
    SteeringParams,
    {
        "shift": Stat("The change in logit difference at the strongest dose.", none=0),
        "slope": Stat("The least-squares change for each unit of dose, counting 0.", none=0),
        "rising": Stat("The share of rows whose logit difference rises at every step of dose."),
        "won_over": Stat("The gain, at the strongest dose, in rows that prefer the lead.", none=0),
        "logit_difference": Stat("The logit difference with no steering."),
    },
    effect="shift",
    audits=["random-vectors", "shuffled-vectors"],
    columns=COLUMNS,
)
def steering(trial: Trial, params: SteeringParams) -> Result:
    """Add a vector to the states of held-out prompts, and see it favour the lead."""
    supplied = supplied_vectors(trial, params.vector)
    if supplied is not None and len(supplied) > 1:
        raise DataError(f"steering adds one vector, and the file holds {len(supplied)}")
    found = directions(trial, params, supplied)
    data, draws = trial.data.take(found.rows), len(found.vectors)
    answers, doses = Answers.of(trial.model, data), np.unique([0, *params.dose])
    positions, before = locate(params.positions, answers), answers.unedited()
    shifts = np.zeros((draws, len(doses), len(before)))
    if len(given := doses[doses != 0]):
        variants, layers = draws * len(given), trial.model.layers(params.layers)
        dose = changes.by_case(np.tile(given, draws), answers.variant_of_case(variants))
        edits = [
            Edit(layer, changes.add(vector, dose), positions)
            for layer, vector in zip(layers, found.by_case(answers, len(given)), strict=True)
        ]
        steered = answers.edited([answers.in_variants(edits, variants)])
        shifts[:, doses != 0] = steered.reshape(draws, len(given), -1) - before
    statistics, values = first_and_draws(
        lambda each: response(doses, each, before, data["group"]),
        shifts,
        drawn=params.direction != "own",
        halves=found.halves,
    )
    curve = Series(label="mean", x=doses, y=shifts[0].mean(axis=1))
    figure = Lines(title="Dose and response", x_label="dose", y_label="shift", series=[curve])
    return Result(statistics, [figure], [*found.notes, *answers.notes], values)
