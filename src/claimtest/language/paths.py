"""Confine a change to some paths, by holding other components at the values that they had."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from claimtest.engine.model import Model
from claimtest.engine.requests import Edit, Intervention, Mask, Read, Rows
from claimtest.errors import ModelError
from claimtest.language.regions import Region
from claimtest.language.sequences import Sequences, finder
from claimtest.language.stage import Scene
from claimtest.models.sites.heads import INPUTS
from claimtest.spec.layers import Site

if TYPE_CHECKING:
    from torch import Tensor

_INSIDE = {"attention": "heads", "mlp": "neurons"}


class Recording:
    """The states that one run has at some tokens of a site, for later runs to take."""

    def __init__(self, block: int, site: Site, where: Mask) -> None:
        self.find, self.tokens = finder(where), int(where.sum())
        self.states: Tensor | None = None
        self.edit = Edit(block, self._record, where, site)

    def _record(self, states: Tensor, rows: Rows, _input: Tensor) -> Tensor:
        if self.states is None:
            self.states = states.new_zeros((self.tokens, states.shape[1]))
        self.states[self.find(rows)] = states
        return states

    def replay(self, _states: Tensor, rows: Rows, _input: Tensor) -> Tensor:
        assert self.states is not None
        return self.states[self.find(rows)]


def nothing_after(edits: Sequence[Edit]) -> Read:
    """For a run that is made only for its recordings."""
    deepest = max(edit.block for edit in edits)
    # What follows the last block's attention is computed only for the tokens that are read.
    late = [np.asarray(e.positions) for e in edits if e.block == deepest and e.site in _INSIDE]
    read = np.logical_or.reduce(late) if late else -1
    return Read([deepest], read, reduce=lambda states, _rows: states[:, 0, 0])


def innermost(model: Model, block: int, site: Site) -> Site:
    """A sublayer is held at its heads or neurons, so that an edit of some of those still lands."""
    return _INSIDE[site] if site in _INSIDE and model.units(_INSIDE[site])[block] else site


def inside(model: Model, region: Region) -> Region:
    site = innermost(model, region.block, region.site)
    if site == region.site:
        return region
    return replace(region, site=site, units=np.ones(model.units(site)[region.block], bool))


def onward(sequences: Sequences, regions: Sequence[Region]) -> Mask:
    """The tokens that a change to these regions can reach."""
    return sequences.reached(np.logical_or.reduce([region.where for region in regions]))


class Holder:
    """Holds the components of one scene, from the first block and tokens that any run edits."""

    def __init__(self, scene: Scene, sequences: Sequences, edited: Sequence[Region]) -> None:
        self.scene, self.sequences, self.model = scene, sequences, scene.model
        self.first, self.where = min(region.block for region in edited), onward(sequences, edited)
        self.inputs = sorted({region.block for region in edited if region.site in INPUTS})

    def holding(
        self,
        sublayers: Collection[Site],
        base: Sequence[Edit],
        edited: Sequence[Region],
        free: Sequence[Region] = (),
    ) -> list[Edit]:
        """Edits that keep `sublayers` as they are under `base`, but for the regions `free`.

        A head whose query, key or value is edited is held at those three instead.
        """
        if not sublayers or not edited:
            return []
        key = tuple(sublayers), *map(id, base)
        # `base` is kept beside its recordings, so that no other edits can come to have its ids.
        recorded, _ = self.scene.once(key, lambda: (self._recorded(sublayers, base), base))
        where, edits = onward(self.sequences, edited), []
        start = min(region.block + (region.site == "block") for region in edited)
        opened = [replace(each, where=where, spared=()) for each in edited if each.site in INPUTS]
        for (block, site), recording in recorded.items():
            if block < start:
                continue
            heads = [each for each in opened if each.block == block]
            own = "heads" if site in INPUTS else site
            spared = [each for each in free if (each.block, each.site) == (block, own)]
            units = np.ones(self.model.units(site)[block], bool)
            if site in INPUTS:
                units = np.logical_or.reduce([~units, *(each.units for each in heads)])
                spared = [replace(each, where=where) for each in spared]
            elif site == "heads":
                spared += heads
            if units.any() and not any(_covers(each, where) for each in spared):
                region = Region(block, site, where, units, tuple(spared))
                # One object for many runs lets the engine make the edit once for all of them.
                same = recording, where.tobytes(), units.tobytes(), *map(id, spared)
                made = self.scene.once(same, lambda: (region.edit(recording.replay), region))  # noqa: B023
                edits.append(made[0])
        return edits

    def _recorded(
        self, sublayers: Collection[Site], base: Sequence[Edit]
    ) -> dict[tuple[int, Site], Recording]:
        model, sites = self.model, []
        for block in range(self.first, model.shape.depth):
            sites += [(block, innermost(model, block, sublayer)) for sublayer in sublayers]
        if len(sublayers) == 1:
            sites = [
                (block, site)
                for block, site in sites
                if model.units(site)[block] and site != "attention"
            ]
        elif not all(all(model.units(sublayer)[self.first :]) for sublayer in sublayers):
            raise ModelError(
                f"a block of {model.name} adds more to the stream than an attention's output and "
                "an MLP's, so a change cannot be kept to one path"
            )
        sites += [
            (block, part) for block in self.inputs for part in INPUTS if "attention" in sublayers
        ]
        recorded = {at: Recording(*at, self.where) for at in sites}
        if edits := [each.edit for each in recorded.values()]:
            model.intervene(
                self.sequences.tokens, [Intervention([*base, *edits])], nothing_after(edits)
            )
        return recorded


def _covers(region: Region, where: Mask) -> bool:
    return bool(region.units.all() and not region.spared and region.where[where].all())
