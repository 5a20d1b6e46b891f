"""Run many lists of edits on the same prompts, as cases of as few interventions as is no waste."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from claimtest.engine.model import Model
from claimtest.engine.requests import Alike, Edit, Intervention, LabelledEdit, Mask, Read, Rows
from claimtest.spec.tokens import Indices, Tokens

if TYPE_CHECKING:
    from torch import Tensor


def under_each(
    model: Model, prompts: Sequence[Tokens], variants: Sequence[Sequence[Edit]], read: Read
) -> list[NDArray[Any]]:
    """What `read` names under each variant. The edits' positions must be masks."""
    if not any(variants):
        return [model.capture(prompts, read)] * len(variants)
    # A case resumes at its first edited block, so those that agree there run together.
    groups = defaultdict(list)
    for number, edits in enumerate(variants):
        groups[min((edit.start for edit in edits), default=None)].append(number)
    made = [joined([variants[each] for each in own], len(prompts)) for own in groups.values()]
    found: dict[int, NDArray[Any]] = {}
    for own, values in zip(groups.values(), model.intervene(prompts, made, read), strict=True):
        found |= dict(zip(own, np.split(values, len(own)), strict=True))
    return [found[number] for number in range(len(variants))]


def _mask(edits: Sequence[Edit]) -> Mask:
    return np.logical_or.reduce(
        [*{id(each.positions): np.asarray(each.positions) for each in edits}.values()]
    )


def first_of(mask: Mask) -> Indices:
    """In each prompt, the first position that is set, or one beyond them all."""
    return np.where(mask.any(axis=1), mask.argmax(axis=1), np.iinfo(np.intp).max)


def joined(variants: Sequence[Sequence[Edit]], prompts: int) -> Intervention:
    """One intervention, with a case for each variant and prompt, variant by variant."""
    slots: dict[tuple[int, int, str], dict[int, Edit]] = defaultdict(dict)
    for number, edits in enumerate(variants):
        turns: Counter[object] = Counter()
        for edit in edits:
            slots[turns[edit.block, edit.site], edit.block, edit.site][number] = edit
            turns[edit.block, edit.site] += 1
    edits = [_dispatching(slots[slot], len(variants), prompts) for slot in sorted(slots)]
    nothing = np.zeros((prompts, 1), bool)
    firsts = np.concatenate([first_of(_mask(each) if each else nothing) for each in variants])
    variant, prompt = np.divmod(np.arange(len(variants) * prompts), prompts)
    labels = _labels([edit for each in variants for edit in each])
    return Intervention(edits, prompt, firsts, None if labels is None else Alike(variant, labels))


def _labels(edits: Sequence[Edit]) -> Indices | None:
    """One label for each token, which differs wherever any edit would tell two tokens apart."""
    labelled = [edit for edit in edits if isinstance(edit, LabelledEdit)]
    if not edits or len(labelled) < len(edits):
        return None
    arrays = {id(each): each for edit in labelled for each in (edit.positions, *edit.labels)}
    found = np.zeros_like(_mask(edits[:1]), np.intp)
    for each in map(np.asarray, arrays.values()):
        found = np.unique(found * (each.max() + 1) + each, return_inverse=True)[1]
    return found


def _dispatching(edits: dict[int, Edit], variants: int, prompts: int) -> Edit:
    """One edit that gives the cases of each variant its own."""
    distinct = [*{id(edit): edit for edit in edits.values()}.values()]
    if len(distinct) == 1 and len(edits) == variants:
        return distinct[0]
    places, owner = {id(edit): at for at, edit in enumerate(distinct)}, np.full(variants, -1)
    owner[list(edits)] = [places[id(edit)] for edit in edits.values()]

    def change(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
        which, states = owner[rows.case // prompts], states.clone()
        for at in np.unique(which[which >= 0]):
            edit, own = distinct[at], np.flatnonzero(which == at)
            own = own[np.asarray(edit.positions)[rows.prompt[own], rows.position[own]]]
            if len(own):
                states[own] = edit.change(states[own], rows.take(own), block_input[own]).to(states)
        return states

    return Edit(distinct[0].block, change, _mask(distinct), distinct[0].site)
