"""Run a metric on one scene under many sets of edits at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from claimtest.engine.requests import Edit, Mask, Read
from claimtest.engine.seen import showing
from claimtest.engine.variants import under_each
from claimtest.language.edits import PlaceEdit
from claimtest.language.metrics.base import Metric, Scorer
from claimtest.language.operations import Writer
from claimtest.language.paths import Holder, Recording, inside, nothing_after, onward
from claimtest.language.places import Place
from claimtest.language.regions import Region, regions
from claimtest.language.stage import Scene
from claimtest.stats.estimates import Array

_SUBLAYERS = {"heads": "attention", "mlps": "mlp"}


@dataclass(frozen=True, eq=False)
class Run:
    edits: Mapping[str, PlaceEdit] = field(default_factory=dict)
    background: Mapping[str, PlaceEdit] = field(default_factory=dict)
    hold: Sequence[str] = ()
    fit: int = 0


class Performance:
    """Making this finds every mistake that needs no forward pass."""

    def __init__(self, scene: Scene, metric: Metric, runs: Sequence[Run]) -> None:
        self.scene, self.metric, self.runs, self.model = scene, metric, runs, scene.model
        self.scorer = metric.scorer(scene, runs[0].fit)
        self.sequences, units = self.scorer.sequences, metric.read_at(self.model)
        self.read = sorted({unit.block for unit in units}), self.scorer.where, units[0].site
        self.writers: dict[int, Writer] = {}
        self.ends: dict[int, list[Region]] = {}
        for run in runs:
            for side, edits in ("edits", run.edits), ("background", run.background):
                for name, edit in edits.items():
                    self._prepare(f"{side}.{name}", edit)

    def _prepare(self, name: str, edit: PlaceEdit) -> None:
        if id(edit) not in self.writers:
            self.writers[id(edit)] = Writer(self.scene, self.sequences, name, edit)
        for place in edit.into, edit.through:
            if isinstance(place, Place) and id(place) not in self.ends:
                own = regions(place, self.sequences)
                self.ends[id(place)] = [inside(self.model, region) for region in own]

    def variants(self) -> list[list[Edit]]:
        """The engine's edits for each run."""
        recording: list[list[Edit]] = []
        variants = [self._edits(run, recording) for run in self.runs]
        if recording:
            deepest = nothing_after([edit for edits in recording for edit in edits])
            under_each(self.model, self.sequences.tokens, recording, deepest)
        return variants

    def scores(self) -> Array:
        """(runs, rows, the metric's units)."""
        self.scorer.prepare()
        variants = self.variants()
        if self.scorer.run is not None:
            scores = self.scorer.run(variants)
            self.scene.forget()
            return scores
        # Runs that are compared with different states are read out apart.
        groups: dict[object, list[int]] = {}
        for number, run in enumerate(self.runs):
            groups.setdefault(self._compared_with(run), []).append(number)
        found: dict[int, Array] = {}
        for numbers in groups.values():
            read = showing(
                self.model, self.scorer.terms, self.read, self.references(self.runs[numbers[0]])
            )
            terms = under_each(
                self.model, self.sequences.tokens, [variants[n] for n in numbers], read
            )
            found |= dict(zip(numbers, map(self.scorer.of_rows, terms), strict=True))
        self.scene.forget()
        return np.array([found[number] for number in range(len(self.runs))])

    def _compared_with(self, run: Run) -> object:
        if "final-norm" in run.hold:
            return "scale", *map(id, self.written(run.background.values(), run.fit))
        return self.metric.compares and bool(run.edits or run.background)

    def scorer_under(self, fit: int) -> Scorer:
        """Ready to be read, with any basis of the metric as that fit has it."""
        own = fit and any(basis.fitted for basis in self.metric.bases)
        (scorer := self.metric.scorer(self.scene, fit) if own else self.scorer).prepare()
        return scorer

    def references(self, run: Run) -> dict[str, Array]:
        """The states of other runs that the metric needs to see."""
        wanted: dict[str, list[Edit]] = {}
        if self.metric.compares and (run.edits or run.background):
            wanted["unedited"] = []
        if "final-norm" in run.hold:
            wanted["scale"] = self.written(run.background.values(), run.fit)
        tokens, read = self.sequences.tokens, Read(*self.read)
        return {
            name: under_each(self.model, tokens, [edits], read)[0] for name, edits in wanted.items()
        }

    def written(self, edits: Iterable[PlaceEdit], fit: int) -> list[Edit]:
        return [each for edit in edits for each in self.writers[id(edit)].edits(fit)]

    def _regions(self, edits: Sequence[PlaceEdit]) -> list[Region]:
        return [region for edit in edits for region in self.writers[id(edit)].regions]

    @cached_property
    def _holder(self) -> Holder:
        edited = self._regions([edit for run in self.runs for edit in run.edits.values()])
        return Holder(self.scene, self.sequences, edited)

    def reached(self, edits: Iterable[PlaceEdit]) -> Mask:
        """The tokens whose states these edits can change."""
        position = np.arange(self.scorer.where.shape[1])
        changing = [
            region.where & (position >= self.writers[id(edit)].idle[:, None])
            for edit in edits
            for region in self.writers[id(edit)].regions
        ]
        return self.sequences.reached(np.logical_or.reduce(changing))

    def _that_matter(self, edits: Sequence[PlaceEdit], fit: int) -> list[Edit]:
        """The engine's edits, without the first tokens at which none of them changes anything."""
        if not any(self.writers[id(edit)].idle.any() for edit in edits):
            return self.written(edits, fit)
        reached = self.reached(edits)

        def trimmed(edit: Edit) -> Edit:
            kept = (own := np.asarray(edit.positions)) & reached
            if np.array_equal(kept, own):
                return edit
            # One object for many runs lets the engine make the edit once for all of them.
            return self.scene.once(
                (id(edit), kept.tobytes()), lambda: replace(edit, positions=kept)
            )

        made = map(trimmed, self.written(edits, fit))
        return [each for each in made if np.asarray(each.positions).any()]

    def _edits(self, run: Run, recording: list[list[Edit]]) -> list[Edit]:
        """Those of the run that is scored. A path first needs another, which joins `recording`."""
        background = self.written(run.background.values(), run.fit)
        plain = [edit for edit in run.edits.values() if not edit.into]
        if len(plain) == len(run.edits) and not run.hold:
            return self._that_matter([*run.background.values(), *plain], run.fit)
        senders = [edit for edit in run.edits.values() if edit.into]
        receivers = self.ends.get(id(senders[0].into), []) if senders else []
        if receivers:
            reached = onward(self.sequences, self._regions(senders))
            receivers = [replace(each, where=each.where & reached) for each in receivers]
            first = min(region.block for region in self._regions(senders))
            receivers = [each for each in receivers if each.block >= first and each.where.any()]
        held = [_SUBLAYERS[name] for name in run.hold if name in _SUBLAYERS]
        base = background + (
            self._holder.holding(held, background, self._regions(plain)) if held else []
        )
        base = [*base, *self.written(plain, run.fit)]
        if not senders:
            return base
        free = self.ends.get(id(senders[0].through), [])
        holding = self._holder.holding(_SUBLAYERS.values(), base, self._regions(senders), free)
        path = [*holding, *self.written(senders, run.fit)]
        if senders[0].into == "logits":
            return [*base, *path]
        if not receivers:
            return base
        taken = [Recording(each.block, each.site, each.where) for each in receivers]
        deepest = max(each.block for each in receivers)
        path = [edit for edit in path if edit.block <= deepest]
        recording.append(
            [
                *(edit for edit in base if edit.block <= deepest),
                *(each.edit for each in taken),
                *path,
            ]
        )
        return [
            *base,
            *(region.edit(own.replay) for region, own in zip(receivers, taken, strict=True)),
        ]
