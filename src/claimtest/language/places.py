"""A place: some units of a model, at some tokens."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from math import comb
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import ModelError, Undecidable, unknown
from claimtest.language.parts import Part
from claimtest.language.positions import Positions
from claimtest.models.sites.base import SITES
from claimtest.spec.audit import SIGNIFICANCE
from claimtest.spec.layers import Layers, Site
from claimtest.stats.estimates import Array

SUBLAYERS = ("attention", "mlp")
_LETTERS = {"heads": "H", "neurons": "N", "layers": ""}
_EXAMPLES = {
    "heads": "head; write L9H6 for head 6 of block 9",
    "neurons": "neuron; write L11N584 for neuron 584 of block 11",
    "layers": "layer; write L8 for block 8",
}


class Unit(NamedTuple):
    """A head, a neuron, or the whole of a site in one block."""

    block: int
    site: Site
    number: int = 0

    @property
    def name(self) -> str:
        letter = _LETTERS[SITES[self.site].units]
        return f"L{self.block}{letter}{self.number if letter else ''}"


def _numbers(name: str, kind: str) -> tuple[int, int]:
    form = r"L?(\d{1,4})()" if kind == "layers" else rf"L(\d{{1,4}}){_LETTERS[kind]}(\d{{1,7}})"
    if not (found := re.fullmatch(form, name)):
        raise ValueError(f'"{name}" names no {_EXAMPLES[kind]}')
    return int(found[1]), int(found[2] or 0)


def _units_named(kind: str) -> Any:
    def well_formed(value: object) -> object:
        names = value if isinstance(value, list) else [value]
        for name in [] if value == "all" else names:
            _numbers(str(name), kind)
        return value if value == "all" else names

    return BeforeValidator(well_formed, json_schema_input_type=str | list[str])


def _a_site(name: str) -> str:
    # The attention weights are no states. The metric `attention` reads them.
    if name not in (choices := [each for each in SITES if each != "pattern"]):
        raise ValueError(unknown("site", name, choices))
    return name


SiteName = Annotated[str, AfterValidator(_a_site)]


def _by_unit(value: object) -> object:
    names = [value] if isinstance(value, str | int) else value
    return dict.fromkeys(map(str, names), "all") if isinstance(names, list) else value


Heads = Annotated[Literal["all"] | list[str], _units_named("heads")]


def as_written(place: object) -> object:
    """A plain `Place` from Python, for a key whose places have other defaults."""
    return place.model_dump(exclude_unset=True) if type(place) is Place else place


class Place(Part):
    """Some heads, neurons or layers, at some tokens."""

    layers: Layers | None = None
    """The blocks; by default, all. With `heads: all` or `neurons: all`, only those blocks'."""
    site: SiteName = "block"
    """`block`, `attention`, `mlp` or `embedding`. With `heads`: `query`, `key` or `value`."""
    heads: Heads = []
    """Attention heads, as `L9H6`: head 6 of block 9, both counted from 0. Or `all`."""
    neurons: Annotated[Literal["all"] | list[str], _units_named("neurons")] = []
    """The MLP's hidden units, as `L11N584`. Or `all`."""
    positions: Positions = "last"
    """The tokens: `last`, `all`, numbers, a range such as `1..-1`, or `{of: COLUMN}`."""
    except_: Annotated[
        dict[str, Positions],
        BeforeValidator(_by_unit, json_schema_input_type=list[str | int] | dict[str, Positions]),
    ] = Field({}, alias="except")
    """Units that are left alone: a list, or for each the positions at which it is."""

    _chosen: tuple[Unit, ...] | None = None
    """The units that a draw or a map has put in place of those named."""
    _spared: tuple[tuple[Unit, Positions], ...] | None = None

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        kind = SITES[self.at].units
        for key, names in ("heads", self.heads), ("neurons", self.neurons):
            if names and kind != key:
                clash = '"neurons"' if self.heads and self.neurons else f'"site: {self.site}"'
                raise ValueError(f'{clash} does not go with "{"heads" if self.heads else key}"')
            if names and names != "all" and self.layers is not None:
                raise ValueError(f'name either "{key}" or "layers"')
        if self.at == "embedding" and self.layers is not None:
            raise ValueError('the embedding comes before every block, and takes no "layers"')
        for name in self.except_:
            _numbers(name, kind)
        return self

    @property
    def at(self) -> Site:
        """The site as the engine knows it."""
        if self.site == "block" and (self.heads or self.neurons):
            return "heads" if self.heads else "neurons"
        return "neurons" if self.site == "mlp" and self.neurons else self.site

    @property
    def listed(self) -> list[str]:
        """The heads or neurons that are named one by one."""
        names = self.heads or self.neurons
        return [] if names == "all" else names

    def units(self, model: Model) -> list[Unit]:
        """In rising order, with those that `except` spares."""
        if self._chosen is not None:
            return list(self._chosen)
        if self.listed:
            return sorted({self._unit(name, model) for name in self.listed})
        blocks = model.layers("all" if self.layers is None else self.layers)
        if not (found := _all_of(model, [self.at], blocks)):
            raise ModelError(f'{model.name} has no "{self.at}" there: {SITES[self.at].lacking}')
        return found

    def spared(self, model: Model) -> dict[Unit, Positions]:
        if self._spared is not None:
            return dict(self._spared)
        found = {self._unit(name, model): at for name, at in self.except_.items()}
        if self._chosen is not None:
            return {unit: found[unit] for unit in found.keys() & self._chosen}
        if found and (strays := found.keys() - set(self.units(model))):
            raise ModelError(f'"except" names {min(strays).name}, which the place does not hold')
        return found

    def pool(self, model: Model) -> list[Unit]:
        """Every unit of this kind. Attention and MLPs are one kind; neurons, those of a block."""
        if self.at == "neurons":
            return _all_of(model, [self.at], {unit.block for unit in self.units(model)})
        blocks = model.layers(self.layers if self.heads and self.layers is not None else "all")
        return _all_of(model, SUBLAYERS if self.at in SUBLAYERS else [self.at], blocks)

    def on(self, units: Iterable[Unit], *, sparing: bool = False) -> Self:
        """The same, with these units alone. Only if `sparing` does `except` still hold."""
        copy = self.model_copy()
        copy._chosen, copy._spared = tuple(sorted(units)), None if sparing else ()
        return copy

    @property
    def has_others(self) -> bool:
        """Whether it picks some units out, so that others can be drawn in their place."""
        if SITES[self.at].units == "layers" and not self.except_:
            return self.layers not in (None, "all")
        return bool(self.except_ or self.listed)

    def picked(self, model: Model) -> list[Unit]:
        """The units that it singles out: those that it spares, or else its own."""
        return list(self.spared(model)) or self.units(model)

    def others(
        self,
        model: Model,
        count: int,
        rng: np.random.Generator,
        allowed: Callable[[Unit], bool] = lambda _: True,
        taken: Sequence[Collection[Unit]] = (),
    ) -> list[Self]:
        """Up to `count` such places that pick other units. Draw n picks none of `taken[n]`."""
        spared = self.spared(model)
        pool = [*filter(allowed, self.units(model) if spared else self.pool(model))]
        copies = []
        for units in other_units(self.picked(model), pool, count, rng, taken):
            copies.append(self.model_copy() if spared else self.on(units))
            if spared:
                copies[-1]._spared = tuple(zip(units, spared.values(), strict=True))
        return copies

    @property
    def redrawn(self) -> bool:
        return self._chosen is not None or self._spared is not None

    def read(self, model: Model, data: Table) -> Array:
        """As `Model.read`."""
        from claimtest.language.states import states_of

        return states_of(model, data, self)

    def _unit(self, name: str, model: Model) -> Unit:
        block, number = _numbers(name, kind := SITES[self.at].units)
        counts = model.units(self.at)
        if block < len(counts) and number < counts[block]:
            return Unit(block, self.at, number)
        if not any(counts):
            raise ModelError(f'{model.name} has no "{self.at}": {SITES[self.at].lacking}')
        most, key = max(counts), "tiny" if "tiny" in model.card.marks else "CARD"
        has = f"it has {len(counts)} blocks" + f" of {most} {kind}" * (kind != "layers")
        if block < len(counts) and counts[block] < most:
            has = f"that block has {counts[block]} {kind}"
        raise ModelError(
            f"{model.name} has no {name}: {has}. Name its own with "
            f"`override: {{{key}: {{measure: ...}}}}`, or leave it out with `models`."
        )


def _all_of(model: Model, sites: Sequence[Site], blocks: Iterable[int]) -> list[Unit]:
    counts = {site: model.units(site) for site in sites}
    return [
        Unit(block, site, number)
        for block in sorted(blocks)
        for site in sites
        for number in range(counts[site][block])
    ]


def other_units(
    named: Sequence[Unit],
    pool: Sequence[Unit],
    count: int,
    rng: np.random.Generator,
    taken: Sequence[Collection[Unit]] = (),
) -> list[list[Unit]]:
    """Up to `count` sets as large as `named`, with none of its units and no set twice."""
    pool = sorted(set(pool) - set(named))
    clashes = max((len(set(pool).intersection(each)) for each in taken), default=0)
    others = comb(len(pool) - clashes, len(named))
    if 1 + others < 1 / SIGNIFICANCE:
        raise Undecidable(
            f"the {len(pool)} other components that could act here give only {others} such "
            f"choices, too few to reach p = {SIGNIFICANCE}; compare them with a `map`, and list "
            "the claim's other audits under `audits`"
        )
    drawn: dict[frozenset[Unit], list[Unit]] = {}
    while len(drawn) < min(count, others):
        gone = taken[len(drawn) % len(taken)] if clashes else ()
        free = [unit for unit in pool if unit not in gone] if gone else pool
        units = [free[index] for index in rng.choice(len(free), len(named), False)]
        drawn.setdefault(frozenset(units), units)
    return list(drawn.values())
