"""Turn an edit as data into the engine's edits of some sequences."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from claimtest.engine import changes
from claimtest.engine.requests import NO_EDITS, Edit, Read, Rows
from claimtest.engine.tree.packing import shared_length
from claimtest.errors import DataError, ModelError
from claimtest.language import features
from claimtest.language.directions import directions, widths_at
from claimtest.language.edits import PlaceEdit, Source
from claimtest.language.means import Means, weights_of
from claimtest.language.positions import Mention, Positions, in_prompts, reading, require_in_step
from claimtest.language.regions import Region, regions
from claimtest.language.sequences import Sequences, finder
from claimtest.language.stage import Scene, Stage
from claimtest.language.states import by_part, past_first_tokens
from claimtest.spec.layers import Layers, Site
from claimtest.stats.estimates import Array
from claimtest.stats.linear import row_space
from claimtest.stats.vectors import unit

if TYPE_CHECKING:
    from claimtest.engine.changes import Change

    Operation = Callable[[Region, int], Change]
    """The change to a region's states under a fit. Only calling this may run the model."""


class Writer:
    """One edit on one scene. Making it finds every mistake that needs no forward pass."""

    def __init__(self, scene: Scene, sequences: Sequences, name: str, edit: PlaceEdit) -> None:
        self.scene, self.sequences, self.name, self.edit = scene, sequences, name, edit
        self.stage, self.at = scene.stage, repr(edit.positions)
        self.regions = regions(edit, sequences)
        if not self.regions:
            raise ModelError('"except" leaves nothing to edit')
        self.fold = self.stage.fold_of[scene.rows][sequences.row]
        self.features = edit.within if edit.within and edit.within.dictionary else None
        self.idle = np.zeros(len(sequences.row), np.intp)
        """In each sequence, how many first tokens it gives the states that they have unedited."""
        self.labels = [scene.once(("fold", sequences), lambda: self.fold[:, None])]
        """All that the change to a token depends on, besides its states."""
        if edit.copies or edit.noise is not None:
            self.labels = [scene.once(("row", sequences), lambda: sequences.row[:, None])]
        self.at_first: Writer | None = None
        self.operation, self.span = self._operation(), None
        if self.features:
            features.require_fit(scene.model, self.features, edit, widths_at(scene.model, edit))
            if (own := self.features._at_first) is not None:
                self.at_first = Writer(
                    scene, sequences, name, edit.model_copy(update={"within": own})
                )
        elif edit.within:
            self.span = directions(self.stage, edit.within, edit, span=True)

    def edits(self, fit: int) -> list[Edit]:
        def made() -> list[Edit]:
            return [region.edit(self._change(region, fit), self.labels) for region in self.regions]

        return self.scene.once((self, fit if self.edit.fitted else 0), made)

    def _change(self, region: Region, fit: int) -> Change:
        change = self.operation(region, fit)
        if self.features:
            direct = self.edit.set == "zero" or self.edit.scale is not None or self.edit.mean_of
            change = features.within(self.scene.model, self.features, change, direct=bool(direct))
            first = self.at_first and self.at_first._change(region, fit)
            return changes.at_first_token(first, change) if first else change
        if not self.span:
            return change
        spans = self.span(region, fit)
        # A draw or a fit can have a lower rank in one fold than in another.
        axes = np.zeros(spans.shape)
        for own, span in zip(axes, spans, strict=True):
            found = row_space(unit(span)).T
            own[: len(found)] = found
        return changes.within(
            axes[0] if len(axes) == 1 else changes.by_prompt(axes, self.fold), change
        )

    def _operation(self) -> Operation:
        edit = self.edit
        if edit.add:
            return self._adding(directions(self.stage, edit.add, edit))
        if edit.mean_of:
            return self._averaging(edit.mean_of)
        if edit.resample_of:
            return self._resampling(edit.resample_of)
        if isinstance(edit.set, Source):
            return self._patching(str(edit.set.from_), edit.set.layer)
        if edit.noise is not None:
            return self._noise
        return lambda _region, _fit: (
            changes.skip if edit.set == "input" else changes.scale(edit.scale or 0)
        )

    def _adding(self, vectors: Callable[[Region, int], Array]) -> Operation:
        assert self.edit.add is not None
        basis = self.edit.add
        count = (
            basis.components if basis.fitted or basis.pair else len(vectors(self.regions[0], 0)[0])
        )
        if count > 1:
            held = "the basis has" if basis.file is None else "the file holds"
            raise DataError(f"one vector is added, and {held} {count}")
        return lambda region, fit: changes.add(
            changes.by_prompt(vectors(region, fit)[:, 0], self.fold), self.edit.dose
        )

    def _means(self, source: str) -> tuple[object, Means]:
        stage, together = self.stage, self.edit.within is not None
        train = np.unique(np.concatenate([fold.train for fold in stage.folds]))
        given = stage.model, stage.data, self.edit.positions, train
        key = "means", source, self.at, together
        return key, stage.once(key, lambda: Means(*given, source=source, together=together))

    def _averaging(self, source: str) -> Operation:
        stage, (key, means) = self.stage, self._means(source)
        stage.notes[means.note] = None
        taken = self.scene.once(key, lambda: means.taken(self.sequences, self.scene.rows))
        self.labels.append(taken)
        whose, basis, columns = None, None, slice(None)
        if self.features:
            whose, basis, columns = features.averaged_with(self.features, stage.bases)

        def values(site: Site) -> Array:
            trains = [fold.train for fit in stage.fits for fold in fit]
            whole = [fold.train for fold in stage.folds] * len(stage.fits)
            encode = features.encoder_of(stage.model, basis) if basis else None
            weights = weights_of(trains, whole, len(stage.data))
            found = means.values(site, stage.blocks[site], weights, encode)
            return found.reshape(len(stage.fits), -1, *found.shape[1:])

        def operation(region: Region, fit: int) -> Change:
            every = stage.once((key, whose, region.site), partial(values, region.site))
            own = every[fit, :, :, stage.blocks[region.site].index(region.block)][..., columns]
            return changes.replace(
                lambda rows: own[self.fold[rows.prompt], taken[rows.prompt, rows.position]]
            )

        return operation

    def _patching(self, column: str, layer: Layers | None) -> Operation:
        own, positions = self.sequences, self.edit.positions

        def lined_up() -> tuple[list[list[int]], list[list[int]]]:
            other = reading(own.data, column)
            prompts, places = (
                own.model.encode(other),
                in_prompts(positions, own.model, own.data, own.prompts),
            )
            if isinstance(positions, Mention):
                require_in_step(own.data, own.prompts, prompts, column)
                return prompts, places
            theirs = in_prompts(positions, own.model, other, prompts)
            require_in_step(own.data, places, theirs, column)
            return prompts, theirs

        key = "from", column, self.at
        blocks = None if layer is None else own.model.layers(layer)
        if blocks and len(blocks) > 1:
            raise ModelError(f'"layer" names {len(blocks)} layers; states are copied from one')
        prompts, places = self.scene.once(key, lined_up)
        if not blocks and not own.model.shape.masked:
            self.idle = self.scene.once(
                (key, "idle"), partial(_alike, own, positions, prompts, places)
            )
        return self._copying((key, repr(blocks)), prompts, places, blocks)

    def _resampling(self, source: str) -> Operation:
        stage, (key, means) = self.stage, self._means(source)
        donors = stage.once((key, "donors"), lambda: means.donors(stage.trial.rng("resample")))
        ours, theirs, rows = means.edited.places, means.read.places, self.scene.rows
        # A shorter donor's last state stands in for those that it lacks.
        read = [
            [theirs[donor][min(slot, len(theirs[donor]) - 1)] for slot in range(len(ours[row]))]
            for row, donor in zip(rows, donors[rows], strict=True)
        ]
        if any(len(theirs[donor]) != len(own) for donor, own in zip(donors, ours, strict=True)):
            stage.notes["Some rows are resampled from one with more or fewer edited tokens."] = None
        return self._copying(
            (key, "resample"), [means.read.prompts[each] for each in donors[rows]], read
        )

    def _copying(
        self,
        key: object,
        prompts: list[list[int]],
        places: list[list[int]],
        only: list[int] | None = None,
    ) -> Operation:
        """The states at `places` of other prompts, which the same answers follow.

        Each block takes its own, or else those of the `only` block.
        """
        own, positions = self.sequences, self.edit.positions

        def states(site: Site) -> tuple[Array, Callable[[Rows], Array]]:
            read = Read(
                only or self.stage.blocks[site], own.extended(positions, places, prompts), site
            )
            # An audit, or the exact patches beside an attribution, will read them again.
            found = own.model.capture(own.after(prompts), read, keep_from=NO_EDITS)
            return found, finder(own.where(positions))

        def operation(region: Region, _fit: int) -> Change:
            every, find = self.scene.once((key, region.site), partial(states, region.site))
            found = every[:, 0 if only else self.stage.blocks[region.site].index(region.block)]
            return changes.replace(lambda rows: found[find(rows)])

        return operation

    def _noise(self, region: Region, _fit: int) -> Change:
        stage, (block, site) = self.stage, (region.block, region.site)
        spreads = stage.once(("spread", self.at, site), partial(_spreads, stage, self.edit, site))
        spread = spreads[block] * (self.edit.noise or 0)

        def drawn() -> Array:
            # Seeded by row, so that a row has one noise in every run and whatever its neighbours.
            seed, found = [stage.trial.seed, zlib.crc32(f"{self.name} {site}".encode()), block], []
            for row, mask in zip(self.scene.rows[self.sequences.row], region.where, strict=True):
                rng, places = np.random.default_rng([*seed, row]), np.flatnonzero(mask)
                found.append(rng.standard_normal((places[-1] + 1, len(spread)), np.float32)[places])
            return np.concatenate(found)

        noise, find = (
            self.scene.once(("noise", self.name, self.at, block, site), drawn),
            finder(region.where),
        )
        return changes.add(lambda rows: noise[find(rows)] * spread)


def _alike(
    own: Sequences, positions: Positions, prompts: list[list[int]], places: list[list[int]]
) -> Array:
    """How many first tokens each sequence shares with the one that it takes its states from."""
    ours = in_prompts(positions, own.model, own.data, own.prompts)
    in_place = np.array([a == b for a, b in zip(ours, places, strict=True)])
    # An answer's tokens lie elsewhere after a prompt of another length.
    in_place &= [len(a) == len(b) for a, b in zip(own.prompts, prompts, strict=True)]
    return np.array([*map(shared_length, own.tokens, own.after(prompts))]) * in_place[own.row]


def _spreads(stage: Stage, edit: PlaceEdit, site: Site) -> dict[int, Array]:
    """For each block, the standard deviation of each coordinate's unit at the edited tokens."""
    model, blocks = stage.model, stage.blocks[site]
    places = in_prompts(edit.positions, model, stage.data, stage.prompts)
    prompts, places = map(list, zip(*past_first_tokens(stage.prompts, places), strict=True))
    parts = by_part(model, prompts, places, site, blocks)
    sums = sum(
        np.array([x.sum(axis=0, dtype=np.float64), np.square(x, dtype=np.float64).sum(axis=0)])
        for _, x in parts
    )
    spreads = {}
    for block, moments in zip(blocks, np.swapaxes(sums, 0, 1) / sum(map(len, places)), strict=True):
        mean, square = moments.reshape(2, model.units(site)[block], -1).mean(axis=2)
        spreads[block] = np.sqrt((square - mean**2).clip(0)).repeat(moments.shape[1] // len(mean))
    return spreads
