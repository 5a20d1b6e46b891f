"""Prompts with what the unedited pass says of them, and their split into training and test."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import DataError, Undecidable
from claimtest.stats.estimates import Array
from claimtest.studies.trajectory.engine.actuator import Readout, unedited_states
from claimtest.studies.trajectory.intervention.params import Windows
from claimtest.studies.trajectory.observation.margins import answer_pairs


@dataclass(frozen=True)
class Response:
    """What a pass gives. The arrays start with (prompts,), or with (variants, prompts)."""

    readings: Array
    growth: Array
    """The steered state's length over its length before, at each edited layer."""

    @property
    def output(self) -> Array:
        """The paper's M: the goal's logit less its rival's."""
        return self.readings[..., 0]

    @property
    def top(self) -> Array:
        """The most likely token of the whole vocabulary."""
        return self.readings[..., 1].astype(np.intp)

    @property
    def margins(self) -> Array:
        """The paper's R, at each layer of the decision window."""
        return self.readings[..., 2:]

    def __len__(self) -> int:
        return len(self.readings)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.readings[index], self.growth[index])


@dataclass(frozen=True)
class Prompts:
    table: Table
    tokens: list[list[int]]
    answers: Array
    """(prompts, 2): the token to steer towards, and its rival."""
    states: Array
    """Every block's output: (prompts, layers, width)."""
    plain: Response

    @classmethod
    def observe(
        cls, model: Model, table: Table, windows: Windows, goal: Literal["lead", "competitor"]
    ) -> Self:
        seen = model.remember(_observe, table, windows, goal)
        states = model.remember(unedited_states, seen["tokens"], windows.edited[0])
        plain = Response(seen["readings"].astype(np.float64), np.ones((len(table), 0)))
        return cls(table, seen["tokens"], seen["answers"], states, plain)

    def __len__(self) -> int:
        return len(self.table)

    def take(self, chosen: Array) -> Self:
        """The prompts of a boolean mask."""
        tokens = [self.tokens[row] for row in np.flatnonzero(chosen)]
        parts = self.answers[chosen], self.states[chosen], self.plain[chosen]
        return type(self)(self.table.take(chosen), tokens, *parts)

    @property
    def closure(self) -> Array:
        return self.table["class"] == "closure"

    @property
    def groups(self) -> Array:
        return self.table["group"]

    @property
    def shift(self) -> Array:
        """The paper's dR: the margins less those of the group's clean prompt."""
        return self.plain.margins - self.plain.margins[self.table.anchors()]

    def crossed(self, outcome: Response) -> Array:
        """Where the rival was ahead of the goal, and no longer is."""
        return (self.plain.output < 0) & (outcome.output >= 0)


def _observe(model: Model, table: Table, windows: Windows, goal: str) -> dict[str, Any]:
    lead, competitor = model.remember(answer_pairs, table)
    answers = np.column_stack([lead, competitor] if goal == "lead" else [competitor, lead])
    tokens = model.encode(table)
    states = model.remember(unedited_states, tokens, windows.edited[0])
    readings = Readout(model, windows.decision, answers, top=True).of_states(states)
    return {"tokens": tokens, "answers": answers, "readings": readings}


def held_out(table: Table, column: str) -> Array:
    """Which rows are the test: those of `split`, or the last third of a column's values."""
    values = np.unique(table[column])
    chosen = ["test"] if column == "split" else values[-max(1, len(values) // 3) :]
    test = np.isin(table[column], chosen)
    if both := set(table["group"][test]) & set(table["group"][~test]):
        raise DataError(
            f'{table.name}: group "{min(both)}" has more than one "{column}", so holding one out '
            "would put the group on both sides"
        )
    for side, rows in (("training", ~test), ("test", test)):
        if missing := {"stable", "closure"} - set(table["class"][rows]):
            raise Undecidable(
                f'With "{column}" held out, the {side} rows have no {min(missing)} prompt.'
            )
    return test
