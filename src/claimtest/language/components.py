"""Heads, attention, MLPs and blocks: how they are named, and drawn at random."""

import re
from collections.abc import Sequence
from math import comb
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from claimtest.engine.model import Model
from claimtest.errors import ModelError, Undecidable
from claimtest.language.answers import Answers
from claimtest.language.layer_curves import by_layer
from claimtest.language.positions import PositionParams, locate
from claimtest.language.trial import Trial
from claimtest.spec.audit import SIGNIFICANCE
from claimtest.spec.fields import Names
from claimtest.spec.figures import Figure, HeatMap
from claimtest.spec.layers import Layers, Site
from claimtest.stats.estimates import Array

_HEAD = re.compile(r"L(\d{1,4})H(\d{1,4})")


class Component(NamedTuple):
    block: int
    site: Site
    head: int = 0


Circuit = frozenset[Component]
"""Components that are replaced together."""


def _well_formed(heads: list[str]) -> list[str]:
    if wrong := [head for head in heads if not _HEAD.fullmatch(head)]:
        raise ValueError(f'"{wrong[0]}" names no head; write L9H6 for head 6 of block 9')
    return heads


class ComponentParams(PositionParams):
    heads: Annotated[Names, AfterValidator(_well_formed)] = Field(default_factory=list)
    """Attention heads, as `L9H6`: head 6 of block 9, both counted from 0."""
    layers: Layers | None = None
    """In place of `heads`: the blocks whose `site` is replaced."""
    site: Literal["block", "attention", "mlp"] = "block"
    """With `layers`: the whole block, or the output of its attention or its MLP."""
    attention: Literal["live", "frozen"] = "live"
    """`frozen` holds other heads at their own outputs, leaving the direct paths to the logits."""
    components: Literal["named", "random"] = "named"
    """`random` takes as many others, none of them named. Attention and MLPs are one kind."""
    map: bool = False
    """Whether the figure also shows every component of the kind, replaced alone."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.heads) == (self.layers is not None):
            raise ValueError('name either "heads" or "layers"')
        if self.heads and self.site != "block":
            raise ValueError('"site" goes with "layers", not with "heads"')
        return self

    def named(self, model: Model) -> Circuit:
        if self.layers is not None:
            return Circuit(Component(block, self.site) for block in model.layers(self.layers))
        return Circuit(_head(name, model) for name in self.heads)

    def pool(self, model: Model) -> list[Component]:
        """Every component of the kind named."""
        sites: list[Site] = ["block"] if self.site == "block" else ["attention", "mlp"]
        if self.heads:
            sites = ["heads"]
        return sorted(
            Component(block, site, unit)
            for site in sites
            for block, count in enumerate(model.units(site))
            for unit in range(count)
        )

    def prepared(self, trial: Trial) -> tuple[Answers, list[Circuit]]:
        """What needs no weights comes first, so that `claimtest check` finds its mistakes."""
        self.named(trial.model)
        locate(self.positions, answers := Answers.of(trial.model, trial.data))
        return answers, self.circuits(trial)

    def circuits(self, trial: Trial) -> list[Circuit]:
        """The named components or else the draws, and after them the map's components."""
        named, pool = self.named(trial.model), self.pool(trial.model)
        if self.heads and (absent := named - set(pool)):
            block, _, head = min(absent)
            has = trial.model.units("heads")[block]
            raise ModelError(
                f"{trial.model.name} has no L{block}H{head}: that block has {has} heads"
            )
        if self.components == "random":
            drawn = other_circuits(
                named, pool, trial.draws or trial.draw + 1, trial.rng("circuits")
            )
            return drawn if trial.draws else [drawn[trial.draw % len(drawn)]]
        return [named, *(Circuit([component]) for component in pool if self.map)]

    def figures(self, model: Model, effects: Array, label: str) -> list[Figure]:
        """The map, given the effect of each of `circuits`."""
        if not self.map or self.components == "random":
            return []
        blocks, title = range(model.shape.depth), f"Each component alone: {label}"
        found = dict(zip(self.pool(model), effects[1:].tolist(), strict=True))
        if not self.heads:
            curves: dict[str, Array] = {
                site: np.array([found.get(Component(block, site), np.nan) for block in blocks])
                for site in dict.fromkeys(component.site for component in found)
            }
            return [by_layer(title, label, blocks, curves)]
        heads = range(max(model.units("heads")))
        grid = [[found.get(Component(block, "heads", head)) for head in heads] for block in blocks]
        rows, columns = ([str(place) for place in each] for each in (blocks, heads))
        return [
            HeatMap(
                title=title,
                x_label="head",
                y_label="block",
                rows=rows,
                columns=columns,
                values=grid,
            )
        ]


def _head(name: str, model: Model) -> Component:
    block, head = map(int, name[1:].split("H"))
    depth, heads = model.shape.depth, model.shape.heads
    if heads is None:
        raise ModelError(f'{model.name} has no attention heads; name "layers" instead')
    if block >= depth or head >= heads:
        key = "tiny" if "tiny" in model.card.marks else "CARD"
        raise ModelError(
            f"{model.name} has no {name}: it has {depth} blocks of {heads} heads. Name its heads "
            f"with `override: {{{key}: {{measure: {{heads: [L{depth - 1}H0]}}}}}}`, "
            "or leave it out with `models`."
        )
    return Component(block, "heads", head)


def other_circuits(
    named: Circuit, pool: Sequence[Component], count: int, rng: np.random.Generator
) -> list[Circuit]:
    """Up to `count` circuits as large as `named`, with none of its components and none twice."""
    pool = [component for component in pool if component not in named]
    others = comb(len(pool), len(named))
    if 1 / (1 + others) > SIGNIFICANCE:
        raise Undecidable(
            f"the model's {len(pool)} other components give only {others} such choices, too few to "
            f"reach p = {SIGNIFICANCE}; compare them with `map: true`, and list the claim's other "
            "audits under `audits`"
        )
    drawn: dict[Circuit, None] = {}
    while len(drawn) < min(count, others):
        drawn[Circuit(pool[index] for index in rng.choice(len(pool), len(named), False))] = None
    return list(drawn)
