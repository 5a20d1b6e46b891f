"""The states of a place, in an unedited run."""

from collections.abc import Iterator, Sequence

import numpy as np

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.engine.requests import NO_EDITS, Read
from claimtest.errors import ModelError
from claimtest.language.places import Place, Unit
from claimtest.language.positions import in_prompts, is_single
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array

Placed = tuple[list[int], list[int]]
"""A prompt's tokens, and the positions that are read."""

BYTES_AT_ONCE = 2**29
"""How much of the states that are copied, held or averaged is in memory at a time."""


def width_of(model: Model, site: Site) -> int:
    """Near enough, for the size of a part."""
    return max(model.units(site)) if site == "neurons" else model.shape.width


def in_parts(tokens: Sequence[int], numbers: int) -> list[Indices]:
    """Runs of rows with so many `tokens` each, when a token needs so many `numbers`."""
    part = np.cumsum(tokens) * 4 * numbers // BYTES_AT_ONCE
    return np.split(np.arange(len(tokens)), np.flatnonzero(np.diff(part)) + 1)


def past_first_tokens(prompts: list[list[int]], places: list[list[int]]) -> list[Placed]:
    """Without first tokens, unless there are no others: their states can be 100 times the rest."""
    placed = [*zip(prompts, places, strict=True)]
    return [(ids, later) for ids, own in placed if (later := [at for at in own if at])] or placed


def by_part(
    model: Model, prompts: list[list[int]], places: list[list[int]], site: Site, blocks: list[int]
) -> Iterator[tuple[Indices, Array]]:
    """Some rows at a time, with their states: (tokens, blocks, width)."""
    for rows in in_parts([*map(len, places)], len(blocks) * width_of(model, site)):
        read = Read(blocks, [places[row] for row in rows], site)
        # Each look and each audit takes its means or directions from the same states.
        yield rows, model.capture([prompts[row] for row in rows], read, keep_from=NO_EDITS)


def averaged(model: Model, placed: Sequence[Placed], site: Site, blocks: list[int]) -> Array:
    """Each row's mean state over its places: (rows, blocks, width)."""
    prompts, places = map(list, zip(*placed, strict=True))
    means = []
    for rows, states in by_part(model, prompts, places, site, blocks):
        counts = np.array([len(places[row]) for row in rows])
        sums = np.add.reduceat(states, counts.cumsum() - counts)
        means.append(sums / counts[:, None, None].astype(sums.dtype))
    return np.concatenate(means)


def named_units(place: Place, model: Model) -> list[Unit]:
    """The units that are read. One cannot be read at only some of its tokens."""
    spared = place.spared(model)
    if any(positions != "all" for positions in spared.values()):
        raise ModelError('in a place that is read, "except" is a list, and takes no positions')
    if not (units := [unit for unit in place.units(model) if unit not in spared]):
        raise ModelError('"except" leaves nothing to read')
    return units


def states_of(model: Model, data: Table, place: Place) -> Array:
    prompts, units = model.encode(data), named_units(place, model)
    places = in_prompts(place.positions, model, data, prompts)
    placed = [*zip(prompts, places, strict=True)]
    if is_single(place.positions):
        return model.remember_each(_of_units, placed, units)
    return by_row(_of_units(model, placed, units), places)


def by_row(states: Array, places: list[list[int]]) -> Array:
    """From (tokens, ...) to (rows, the most tokens, ...), with NaN where a row has fewer."""
    counts = np.array([*map(len, places)])
    padded = np.full((len(counts), counts.max(), *states.shape[1:]), np.nan, states.dtype)
    padded[np.arange(counts.max()) < counts[:, None]] = states
    return padded


def _of_units(model: Model, placed: Sequence[Placed], units: list[Unit]) -> Array:
    prompts, places = map(list, zip(*placed, strict=True))
    found: dict[Unit, list[Array]] = {unit: [] for unit in units}
    for site in {unit.site for unit in units}:
        own, counts = [unit for unit in units if unit.site == site], model.units(site)
        blocks = sorted({unit.block for unit in own})
        for _, states in by_part(model, prompts, places, site, blocks):
            for unit in own:
                sliced = states[:, blocks.index(unit.block)].reshape(
                    len(states), counts[unit.block], -1
                )
                found[unit].append(sliced[:, unit.number].copy())
    stacked = np.stack([np.concatenate(each) for each in found.values()], axis=1)
    return stacked[..., 0] if units[0].site == "neurons" else stacked
