"""Steer prompts in many variants at once: one pass, with equal cases computed once."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from claimtest.engine import changes
from claimtest.engine.model import Model
from claimtest.engine.requests import Edit, Intervention, Rows
from claimtest.stats.estimates import Array
from claimtest.studies.trajectory.engine.actuator import (
    Gauge,
    Operator,
    Readout,
    actuate,
    transition,
)
from claimtest.studies.trajectory.intervention.params import Windows
from claimtest.studies.trajectory.intervention.prompts import Prompts, Response

if TYPE_CHECKING:
    from claimtest.engine.changes import Change

Target = Operator | Array | None
"""What a block's output is blended with: the operator's image of its input, a state for all or
for each prompt, or (None) its input."""


@dataclass(frozen=True)
class Actuator:
    """Has a target and a precursor direction for each edited layer."""

    windows: Windows
    targets: list[Target]
    directions: Array

    def change(self, place: int, doses: Array, prompt: Array) -> "Change":
        """The edit of one layer, given each case's weight and dose, (cases, 2), and its prompt."""
        target = self.targets[place]
        towards: Change = changes.skip
        if isinstance(target, Operator):
            towards = transition(target)
        elif target is not None:
            towards = changes.replace(
                changes.by_case(target, prompt) if target.ndim > 1 else target
            )
        weight, dose = map(changes.by_case, doses.T)
        return actuate(towards, weight, self.directions[place], dose)


@dataclass(frozen=True)
class Additions:
    """Vectors added in the actuator's place, to the prompts that its last variant steers."""

    vectors: Array
    """(draws, prompts or 1, edited layers, width)."""
    matched: bool = True
    """Whether each is multiplied by how far the actuator moved that prompt at that layer."""

    def change(self, place: int, prompt: Array, gauge: Gauge, source: Array) -> "Change":
        """Case c is draw c // n of the actuator's case `source[c % n]`, n being their number."""

        def vector(rows: Rows) -> Array:
            draw, which = np.divmod(rows.case, len(source))
            return self.vectors[draw, prompt[source[which]] % self.vectors.shape[1], place]

        def length(rows: Rows) -> Array:
            return gauge.values[0, source[rows.case % len(source)]]

        return changes.add(vector, length if self.matched else 1.0)


def steer(
    model: Model,
    prompts: Prompts,
    actuator: Actuator,
    doses: Array,
    *,
    additions: Additions | None = None,
    top: bool = False,
) -> Response:
    """The outcome of each variant and then of each addition: (variants + draws, prompts). Stored.

    doses: (variants, prompts, edited layers, 2), the operator's weight and the precursor's dose.
    A prompt whose doses are all zero keeps its unedited outcome, and is not run.
    """
    doses = doses * actuator.windows.live
    case, prompt, distinct = _distinct_cases(doses)
    source, draws = case[-1][case[-1] >= 0], 0 if additions is None else len(additions.vectors)
    added = np.full((draws, len(prompts)), -1)
    numbers = np.arange(draws * len(source)).reshape(draws, len(source))
    added[:, case[-1] >= 0] = len(prompt) + numbers
    case = np.concatenate([case, added])

    readings = np.tile(prompts.plain.readings, (len(case), 1, 1))
    growth = np.ones((*case.shape, doses.shape[2]))
    if len(prompt):
        cases = {"prompt": prompt, "doses": distinct, "source": source}
        found = model.remember(
            _run, prompts.tokens, prompts.answers, actuator, cases, additions, top
        )
        readings[case >= 0], growth[case >= 0] = (each[case[case >= 0]] for each in found)
    return Response(readings, growth)


def _distinct_cases(doses: Array) -> tuple[Array, Array, Array]:
    """The case of each variant and prompt (-1 for no dose), and each case's prompt and doses."""
    variant, prompt = np.nonzero(doses.any(axis=(2, 3)))
    chosen = doses[variant, prompt]
    keys = np.column_stack([prompt, chosen.reshape(len(prompt), 2 * doses.shape[2])])
    _, first, inverse = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    case = np.full(doses.shape[:2], -1)
    case[variant, prompt] = inverse
    return case, prompt[first], chosen[first]


def _run(
    model: Model,
    tokens: list[list[int]],
    answers: Array,
    actuator: Actuator,
    cases: dict[str, Array],
    additions: Additions | None,
    top: bool,
) -> list[Array]:
    """The readings and the growth of the actuator's cases, followed by the additions'."""
    prompt, source, layers = cases["prompt"], cases["source"], actuator.windows.edited
    used, local = np.unique(prompt, return_inverse=True)
    added = np.tile(local[source], 0 if additions is None else len(additions.vectors))
    # The additions have gauges of their own, so that reading the actuator's does not wait for them.
    gauges, of_added = ([Gauge(len(each)) for _ in layers] for each in (prompt, added))

    def intervention(edits: list["Change"], gauges: list[Gauge], owners: Array) -> Intervention:
        each = zip(layers, edits, gauges, strict=True)
        return Intervention([Edit(at, gauge.on(edit)) for at, edit, gauge in each], owners)

    places = range(len(layers))
    own = [actuator.change(place, cases["doses"][:, place], prompt) for place in places]
    interventions = [intervention(own, gauges, local)]
    if additions is not None and len(added):
        # A pack's interventions run in order, so a gauge is filled before an addition reads it.
        others = [additions.change(place, prompt, gauges[place], source) for place in places]
        interventions.append(intervention(others, of_added, added))
    readout = Readout(model, actuator.windows.decision, answers[used], top)
    readings = readout.under([tokens[row] for row in used], interventions)
    growth = [np.column_stack([gauge.values[1] for gauge in own]) for own in (gauges, of_added)]
    return [readings, np.concatenate(growth)]
