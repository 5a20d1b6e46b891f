"""The paper's readback: the K output rows that score a state highest, and their geometry.

One readback of all layers is stored for each data set, K and head, and every claim shares it.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from claimtest.engine.model import Model
from claimtest.errors import ModelError
from claimtest.measures.base import Params, Trial
from claimtest.spec.fields import Scale
from claimtest.stats.estimates import Array, Estimate, difference, exact
from claimtest.stats.vectors import dot

MAX_K = 20_000

TopK = Annotated[int, Field(ge=2, le=MAX_K)]
HeadKind = Literal["learned", "permuted", "gaussian", "isotropic", "random-k", "rotated"]
SAME_ROWS = {"learned", "permuted"}
"""Heads whose readbacks have the same centres by construction, on any prompt."""

SCALES: dict[Scale, dict[str, Any]] = {"smoke": {"top_k": 20}}
"""For `Measure.scales`: a tiny model has only 1,024 rows."""


class ReadbackParams(Params):
    top_k: TopK = 100
    """K: how many rows of the output matrix are read back from each state."""
    head: HeadKind = "learned"
    """The output matrix, or a control: its rows `permuted`; `gaussian` rows with its column moments
    and row lengths; `isotropic` rows of its mean length; `random-k`, which ignores the state; or
    the matrix `rotated`, which keeps the rows' geometry but not their bearing on the states."""
    centre: Literal["unit-rows", "raw-rows"] = "unit-rows"
    """Whether rows are scaled to length 1 before they are averaged."""


@dataclass(frozen=True)
class Readback:
    """Each array starts with (prompts, layers). Indexing a readback indexes those two axes."""

    centre: Array
    """C: the direction of the rows' mean, (..., width), in float32."""
    spread: Array
    """The rows' mean cosine distance from the centre."""
    entropy: Array
    """The entropy of the softmax of the K logits, over ln K."""
    ids: Array
    """The rows' token ids, (..., K), in rising order."""
    weights: Array
    """Each row's logit less the smallest of the K, scaled to sum to 1."""

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(array[index] for array in vars(self).values()))


def readback(trial: Trial, params: ReadbackParams, *, centred: bool = False) -> Readback:
    """Read back every layer's last-token state. `centred` first subtracts the layer's mean."""
    model = trial.model
    if params.top_k >= model.shape.vocabulary:
        raise ModelError(
            f"top_k is {params.top_k}, but {model.name} has only {model.shape.vocabulary} output "
            "rows; set a smaller one, under `override` if only for this model"
        )
    prompts, head = model.encode(trial.data), _head(trial, params)
    found = model.remember(_top_rows, prompts, params.top_k, *head, centred)
    return summarise(found, params.centre)


def summarise(found: dict[str, Array], rows: str = "unit-rows") -> Readback:
    """The readback of what `engine.top_rows` found."""
    mean = found["unit_mean" if rows == "unit-rows" else "raw_mean"]
    centre = mean / np.linalg.norm(mean, axis=-1, keepdims=True).clip(1e-30)
    logits = found["logits"]
    below = logits - logits.max(axis=-1, keepdims=True)
    odds = np.exp(below)
    total = odds.sum(axis=-1, dtype=np.float64)
    entropy = (np.log(total) - dot(odds, below) / total) / np.log(logits.shape[-1])
    # The floor makes the weights even where all K logits are equal.
    excess = (logits - logits.min(axis=-1, keepdims=True)).clip(1e-30)
    spread = 1 - dot(found["unit_mean"], centre).astype(np.float64)
    return Readback(centre, spread, entropy, found["ids"], excess / excess.sum(-1, keepdims=True))


def advantage(
    own: Estimate, other: Estimate, heads: set[HeadKind], *, alike: bool = True
) -> Estimate:
    """The difference. It is exact for sides that are `alike` but for heads with the same rows."""
    found = difference(own, other)
    return exact(found.value) if alike and heads <= SAME_ROWS and not found.undefined else found


def overlap(a: Readback, b: Readback) -> tuple[Array, Array]:
    """The Jaccard index of two readbacks' rows, and its weighted form, sum(min) / sum(max)."""
    ids = np.concatenate([a.ids, b.ids], axis=-1)
    order = ids.argsort(axis=-1, kind="stable")
    weights = np.take_along_axis(np.concatenate([a.weights, b.weights], axis=-1), order, axis=-1)
    shared = np.diff(np.take_along_axis(ids, order, axis=-1), axis=-1) == 0
    count = shared.sum(axis=-1)
    least = (np.minimum(weights[..., 1:], weights[..., :-1]) * shared).sum(-1, dtype=np.float64)
    return count / (ids.shape[-1] - count), least / (2 - least)


def vocabulary_ranks(trial: Trial, params: ReadbackParams, tokens: Array) -> Array:
    """How many rows outscore each of `tokens` (prompts, n) at each layer: (prompts, layers, n)."""
    model = trial.model
    return model.remember(_ranks, model.encode(trial.data), tokens, *_head(trial, params))


def _head(trial: Trial, params: ReadbackParams) -> tuple[HeadKind, int]:
    """The head and its seed. The learned one has none, so that all claims and draws share it."""
    drawn = params.head != "learned"
    return params.head, int(trial.variation("head").integers(2**62)) if drawn else 0


def _top_rows(
    model: Model, prompts: list[list[int]], k: int, kind: HeadKind, seed: int, centred: bool
) -> dict[str, Array]:
    from claimtest.studies.trajectory.engine.top_rows import head_of, top_rows

    states = model.states(prompts, normed_last=True)
    if centred:
        states = states - states.mean(axis=0, dtype=np.float64)
    found = top_rows(head_of(model, kind, seed), states.reshape(-1, states.shape[-1]), k)
    return {name: array.reshape(*states.shape[:2], -1) for name, array in found.items()}


def _ranks(
    model: Model, prompts: list[list[int]], tokens: Array, kind: HeadKind, seed: int
) -> Array:
    from claimtest.studies.trajectory.engine.top_rows import head_of, token_ranks

    states = model.states(prompts, normed_last=True)
    repeated = np.repeat(tokens, states.shape[1], axis=0)
    ranks = token_ranks(head_of(model, kind, seed), states.reshape(-1, states.shape[-1]), repeated)
    return ranks.reshape(*states.shape[:2], -1)
