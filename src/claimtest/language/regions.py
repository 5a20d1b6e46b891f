"""A place in one block, laid over some sequences: which tokens and which slices of the width."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claimtest.engine.changes import tensor_like
from claimtest.engine.requests import Edit, LabelledEdit, Mask, Rows
from claimtest.language.places import Place
from claimtest.language.sequences import Sequences
from claimtest.spec.layers import Site

if TYPE_CHECKING:
    from torch import Tensor

    from claimtest.engine.changes import Change


@dataclass(frozen=True, eq=False)
class Region:
    block: int
    site: Site
    where: Mask
    units: NDArray[np.bool_]
    """A flag for each of the site's heads or neurons, or one for all of it."""
    spared: tuple[Region, ...] = ()

    def covers(self, rows: Rows) -> NDArray[np.bool_]:
        """(rows, units)."""
        found = self.where[rows.prompt, rows.position, None] & self.units
        for each in self.spared:
            found &= ~each.covers(rows)
        return found

    def edit(self, change: Change, labels: Sequence[NDArray[Any]] | None = None) -> Edit:
        """`change`, which is given the whole width, in just this region. See `LabelledEdit`."""

        def confined(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
            mask = tensor_like(self.covers(rows), states).bool()
            mask = mask.repeat_interleave(states.shape[1] // mask.shape[1], dim=1)
            return change(states, rows, block_input).where(mask, states)

        whole = self.units.all() and not self.spared
        made = self.block, change if whole else confined, self.where, self.site
        if labels is None:
            return Edit(*made)
        return LabelledEdit(*made, [*labels, *(each.where for each in self.spared)])


def regions(place: Place, sequences: Sequences) -> list[Region]:
    model, numbers = sequences.model, defaultdict(list)
    spared = place.spared(model)
    for unit in place.units(model):
        if spared.get(unit) != "all":
            numbers[unit.block, unit.site].append(unit.number)

    def flags(block: int, site: Site, chosen: list[int]) -> NDArray[np.bool_]:
        return np.bincount(chosen, minlength=model.units(site)[block]) > 0

    partly = defaultdict(list)
    for (block, site, number), positions in spared.items():
        if positions != "all":
            own = Region(block, site, sequences.where(positions), flags(block, site, [number]))
            partly[block, site].append(own)
    where = sequences.where(place.positions)
    return [Region(*at, where, flags(*at, own), tuple(partly[at])) for at, own in numbers.items()]
