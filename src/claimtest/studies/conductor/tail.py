"""The report's split of the residual stream: three visible principal components, and the tail."""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveInt

from claimtest.engine.model import Model
from claimtest.engine.requests import Read
from claimtest.measures.base import Params, Trial
from claimtest.measures.passages import Passages, passages
from claimtest.spec.fields import Scale
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array
from claimtest.stats.linear import spectrum

VISIBLE = 3
PASSAGES: dict[Scale, int] = {"smoke": 12, "quick": 64, "full": 256}
SCALES = {scale: {"passages": count} for scale, count in PASSAGES.items()}


class TailParams(Params):
    passages: PositiveInt = PASSAGES["full"]
    """How many passages the principal components come from."""
    length: PositiveInt | None = None
    """Tokens in a passage. By default 128, a character model's context, or 24 at smoke scale."""
    first_position: bool = False
    """Whether position 0 counts. Its state is far longer than the others in most trained models."""


def passage_length(trial: Trial, asked: int | None) -> int:
    characters = trial.model.shape.context if trial.model.card.training else None
    return asked or characters or (24 if trial.scale == "smoke" else 128)


def passage_states(
    trial: Trial, params: TailParams, layers: Sequence[int]
) -> tuple[Passages, Array]:
    """Passages, and their states at the positions that count: (layers, passages, tokens, width)."""
    model = trial.model
    cut = passages(trial, params.passages, passage_length(trial, params.length))
    # The shipped claims read these layers between them, so that one pass serves them all.
    captured = sorted({*layers, *model.layers(["scaffold", "last"])})
    states = model.remember(every_state, cut.tokens, captured)
    return cut, states[np.searchsorted(captured, layers), :, 0 if params.first_position else 1 :]


def every_state(model: Model, tokens: Indices, layers: Sequence[int]) -> Array:
    """(layers, passages, length, width)"""
    rows = model.capture(tokens.tolist(), Read(layers, positions=slice(None)))
    return np.moveaxis(rows.reshape(*tokens.shape, *rows.shape[1:]), 2, 0)


def components(states: Array) -> tuple[Array, Array]:
    """The mean of states (..., width), and `width` principal axes however few the states are."""
    rows = states.reshape(-1, states.shape[-1])
    return rows.mean(axis=0, dtype=np.float64), spectrum(np.cov(rows, rowvar=False))[1]


def dark_matter(energies: Array) -> Array:
    """The share of energy outside the visible components, from (..., components)."""
    return energies[..., VISIBLE:].sum(axis=-1) / energies.sum(axis=-1)


def size_notes(trial: Trial, cut: Passages) -> list[str]:
    count, length = cut.tokens.shape
    size = f"Measured on {count} passages of {length} tokens; the report uses 200 to 500 passages."
    return [size, *model_notes(trial.model)]


def model_notes(model: Model) -> list[str]:
    if (plan := model.weights.training) is None:
        return []
    seen = f"up to {plan.characters:,} characters" if plan.characters else "all"
    return [
        f"This character model has width {model.shape.width} and context {model.shape.context}, "
        f"and learns from {seen} of the corpus's training part. The report's has width 512 and "
        "learns from 1,350,000 characters."
    ]
