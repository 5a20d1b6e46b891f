"""The paper's margins, and the one coordinate that it reduces them to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import DataError
from claimtest.measures.base import Params, Trial
from claimtest.stats.estimates import Array, Estimate, share, undefined
from claimtest.stats.vectors import principal_axes

COLUMNS = ("condition", "class", "lead", "competitor")


class MarginParams(Params):
    tokens: Literal["answers", "random"] = "answers"
    """`random` reads the margin between two random tokens, one for each answer word."""


class AxisParams(MarginParams):
    fitted: Literal["in-fold", "all-rows"] = "in-fold"
    """Whether axes and thresholds see only training groups, or all rows as in the paper."""


@dataclass(frozen=True)
class Margins:
    margin: Array
    """R: each state along the lead's output row less the competitor's, (prompts, layers). No norm
    is applied but the final one to the last state, so the last column has the output's sign."""
    shift: Array
    """dR: the margin less that of the group's clean prompt."""
    notes: list[str]


def answer_tokens(trial: Trial, params: MarginParams) -> Array:
    """The lead's token and the competitor's: (2, prompts)."""
    model = trial.model
    pairs = model.remember(answer_pairs, trial.data)
    if params.tokens == "random":
        words, which = np.unique(pairs, return_inverse=True)
        rng = trial.variation("tokens")
        pairs = rng.choice(len(model.tokenizer), len(words), replace=False)[which]
    return pairs


def answer_pairs(model: Model, data: Table) -> Array:
    # Stored, because tokenizing every prompt with both answers costs more than most measures.
    pairs = np.stack([model.answer_ids(data, "lead"), model.answer_ids(data, "competitor")])
    if len(same := np.flatnonzero(pairs[0] == pairs[1])):
        raise DataError(f"{data.origins[same[0]]}: lead and competitor are the same token")
    return pairs


def answer_directions(trial: Trial, params: MarginParams) -> Array:
    """The lead's output row less the competitor's: (prompts, width)."""
    lead, competitor = trial.model.head_rows(answer_tokens(trial, params)).astype(np.float64)
    return lead - competitor


def layer_margins(trial: Trial, params: MarginParams) -> Margins:
    model, data = trial.model, trial.data
    anchors, directions = data.anchors(), answer_directions(trial, params)
    states = model.states(model.encode(data), normed_last=True)
    margin = np.einsum("pld,pd->pl", states, directions)
    return Margins(margin, margin - margin[anchors], _echoes(data))


def _echoes(data: Table) -> list[str]:
    rows = zip(data.origins, data["prompt"], data["lead"], data["competitor"], strict=True)
    found = [origin for origin, prompt, *words in rows if prompt.split()[-1] in words]
    note = "{} prompts end in one of their answers (first at {}), which early layers may just echo."
    return [note.format(len(found), found[0])] if found else []


def clean_accuracy(margin: Array, data: Table) -> Estimate:
    """How often the output prefers the lead on clean prompts, given the final margin."""
    clean = data["condition"] == "clean"
    if not clean.any():
        return undefined("the data have no clean prompts")
    return share(margin[clean] > 0, data["group"][clean])


@dataclass(frozen=True)
class DominanceAxis:
    """The first principal axis of a window's shifts. A prompt's score is the paper's dU."""

    centre: Array
    axis: Array

    @classmethod
    def fit(cls, shift: Array, classes: Array, *, low: str = "closure") -> Self:
        """Signed so that stable prompts score above those of class `low`."""
        centre, axes, _ = principal_axes(shift)
        scores = (shift - centre) @ axes[0]
        stable, lower = scores[classes == "stable"], scores[classes == low]
        flip = len(stable) and len(lower) and stable.mean() < lower.mean()
        return cls(centre, -axes[0] if flip else axes[0])

    def __call__(self, shift: Array) -> Array:
        return (shift - self.centre) @ self.axis


def dominance_scores(window: Array, classes: Array, rows: Array) -> Array:
    """Every prompt's dU, on the axis that `rows` give. window: shifts, (prompts, layers)."""
    return DominanceAxis.fit(window[rows], classes[rows])(window)


def fitted_target(
    fit: Callable[[Array], Array], params: AxisParams, rows: Array
) -> Array | Callable[[Array], Array]:
    """`fit` as a probe's target: left for each fold to call, or else called once on all `rows`."""
    return fit if params.fitted == "in-fold" else fit(rows)
