"""Score answers with some components' states replaced, for many sets of components at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from claimtest.engine import changes
from claimtest.engine.requests import Edit, Read, Rows
from claimtest.language.answers import Answers, row_finder
from claimtest.language.components import Circuit
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array

if TYPE_CHECKING:
    from torch import Tensor

    from claimtest.engine.changes import Change

    Fill = Callable[[int, Site], Change]
    """For a block's site, the change that replaces all its states."""

ROWS_AT_ONCE = 256  # States that are copied in are held for only so many rows.


def parts(rows: int) -> list[Indices]:
    return np.array_split(np.arange(rows), -(-rows // ROWS_AT_ONCE))


def blocks_by_site(circuits: Sequence[Circuit]) -> dict[Site, list[int]]:
    found: dict[Site, list[int]] = {}
    for block, site in _places(circuits):
        found.setdefault(site, []).append(block)
    return found


def copying(
    source: Answers,
    read_at: Sequence[Sequence[int]],
    written_at: Sequence[Sequence[int]],
    blocks: dict[Site, list[int]],
) -> Fill:
    """Fills with the states of `source`, position for position."""
    find = row_finder(written_at)
    states = {
        site: source.model.capture(source.sequences, Read(own, read_at, site))
        for site, own in blocks.items()
    }

    def fill(block: int, site: Site) -> Change:
        own = states[site][:, blocks[site].index(block)]
        return changes.replace(lambda rows: own[find(rows)])

    return fill


def replaced_scores(
    answers: Answers,
    circuits: Sequence[Circuit],
    fill: Fill,
    positions: Sequence[Sequence[int]],
    *,
    frozen: bool,
) -> Array:
    """The scores with each circuit's states filled in: (circuits, rows)."""
    firsts = np.array([min(circuit).block for circuit in circuits])
    held = _frozen_heads(answers, firsts.min()) if frozen else []
    counts, interventions = (
        {site: answers.model.units(site) for site in blocks_by_site(circuits)},
        [],
    )
    # A pass resumes at its first edit, so circuits that start in one block run together.
    for first in np.unique(firsts):
        batch = [circuit for circuit in circuits if min(circuit).block == first]
        variant = answers.variant_of_case(len(batch))
        edits = [edit for edit in held if edit.block >= first]
        for block, site in _places(batch):
            units = range(counts[site][block] or 1)
            chosen = [[(block, site, unit) in circuit for unit in units] for circuit in batch]
            change = _only(changes.by_case(chosen, variant), fill(block, site))
            edits.append(Edit(block, change, positions, site))
        interventions.append(answers.in_variants(edits, len(batch)))
    return answers.edited(interventions)[np.argsort(np.argsort(firsts, kind="stable"))]


def _places(circuits: Sequence[Circuit]) -> list[tuple[int, Site]]:
    return sorted({(block, site) for circuit in circuits for block, site, _ in circuit})


def _frozen_heads(answers: Answers, first: int) -> list[Edit]:
    heads, scored = answers.model.units("heads"), answers.scored
    if not (blocks := [block for block in range(first, len(heads)) if heads[block]]):
        return []
    fill = copying(answers, scored, scored, {"heads": blocks})
    return [Edit(block, fill(block, "heads"), scored, "heads") for block in blocks]


def _only(chosen: changes.Lookup, change: Change) -> Change:
    """`change`, in just those equal slices of the width that are chosen for each row."""

    def partial_change(states: Tensor, rows: Rows, block_input: Tensor) -> Tensor:
        mask = changes.tensor_like(chosen(rows), states).bool()
        mask = mask.repeat_interleave(states.shape[1] // mask.shape[1], dim=1)
        return change(states, rows, block_input).where(mask, states)

    return partial_change
