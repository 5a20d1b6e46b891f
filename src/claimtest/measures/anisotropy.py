"""How narrow a cone the tokens' states lie in, and how few coordinates make it so."""

from typing import Annotated

import numpy as np
from pydantic import Field

from claimtest.errors import Undecidable
from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial, per_row
from claimtest.measures.texts import GeometryParams
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array, difference, group_sums
from claimtest.stats.folds import codes_of
from claimtest.stats.pairs import cosine_terms, left_out
from claimtest.stats.ratios import ratio
from claimtest.stats.vectors import dot, unit


class AnisotropyParams(GeometryParams):
    layers: Layers = "all"
    """The layers averaged over."""
    coordinates: Annotated[int, Field(ge=1)] = 3
    """How many of each layer's coordinates count as its top ones."""


def _summed(states: Array) -> Array:
    """For each layer, the sum of a text's states at length 1, and then their number."""
    return np.pad(unit(states).sum(axis=0), [(0, 0), (0, 1)], constant_values=len(states))


@Measure(
    "anisotropy",
    AnisotropyParams,
    {
        "anisotropy": Stat("Mean cosine between the states of tokens in different groups.", none=0),
        "top_share": Stat("The share of it that the top coordinates contribute.", none=0),
        "remainder": Stat("What the other coordinates contribute.", none=0),
    },
    audits=["untrained"],
)
def anisotropy(trial: Trial, params: AnisotropyParams) -> Result:
    """The expected cosine between two unrelated tokens, split by coordinate."""
    layers, (found, table) = trial.model.layers(params.layers), params.of_each(_summed, trial, 1)
    if len(set(groups := table["group"])) < 3:
        raise Undecidable("Comparing tokens across groups takes three or more groups.")
    sums, counts = found[..., :-1], found[:, 0, -1]
    (names, sizes), totals = group_sums(counts, groups), group_sums(sums, groups)[1]
    parts = np.array(
        [
            (terms.sum(axis=1), np.sort(terms, axis=1)[:, -params.coordinates :].sum(axis=1))
            for terms in cosine_terms(totals, sizes)
        ]
    )
    whole, top = (left_out(names, each) for each in parts[..., layers].mean(axis=-1).T)
    curves = {"all coordinates": parts[0, 0], f"the top {params.coordinates}": parts[0, 1]}
    others = (totals.sum(axis=0) - totals) / (sizes.sum() - sizes)[:, None, None]
    own = [dot(text, others[code]) for text, code in zip(sums, codes_of(groups), strict=True)]
    return Result(
        {
            "anisotropy": whole,
            "top_share": ratio(top, whole, "the anisotropy", "Use `remainder`."),
            "remainder": difference(whole, top),
        },
        figures=[by_layer("Anisotropy", "mean cosine", trial.model.layers("all"), curves)],
        rows=per_row(table, anisotropy=np.array(own)[:, layers].mean(axis=1) / counts),
    )
