"""Lay prompts out for one forward pass: as a prefix tree, with no padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from claimtest.engine.requests import spans
from claimtest.spec.tokens import Indices, Tokens

SMALLEST_TILE = 32


@dataclass(frozen=True)
class Tree:
    """Tokens in one row, each attending only to its own path.

    `paths[s, p]` is the node of prompt s's position p. Nodes below `past` belong to an earlier
    tree, whose keys and values were kept; row r of this one is node `past + r`.
    """

    ids: Indices
    positions: Indices
    owners: Indices
    """For each row, a prompt whose path passes through it."""
    paths: Indices
    past: int = 0

    @property
    def slots(self) -> Indices:
        return self.paths - self.past


@dataclass(frozen=True)
class Tiles:
    """Attention in small dense blocks: a few rows against the union of their paths."""

    queries: Indices
    """(tiles, size): rows. The last tile repeats the last row."""
    keys: Indices
    """(tiles, most keys): nodes."""
    positions: Indices
    """Those of `keys`. The padding lies beyond every prompt's end."""


def shared_length(a: Tokens, b: Tokens) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))


def plan_trees(prompts: Sequence[Tokens], budget: int) -> list[Indices]:
    """Group prompts, neighbours in sorted order together, into trees of about `budget` nodes."""
    order = sorted(range(len(prompts)), key=lambda index: tuple(prompts[index]))
    ordered = [prompts[index] for index in order]
    before = [(), *ordered]
    nodes = np.cumsum([len(b) - shared_length(a, b) for a, b in zip(before, ordered, strict=False)])
    return split_evenly(np.array(order), nodes, budget)


def split_evenly(items: Indices, totals: Indices, budget: int) -> list[Indices]:
    """Cut `items` into runs of equal cost near `budget`, given the running total of their costs."""
    runs = -(-totals[-1] // budget)
    return np.split(items, np.flatnonzero(np.diff((totals - 1) * runs // totals[-1])) + 1)


def grow_tree(prompts: Sequence[Tokens]) -> Tree:
    paths = np.zeros((len(prompts), max(map(len, prompts))), np.intp)
    ids: list[int] = []
    positions: list[int] = []
    owners: list[int] = []
    previous = None
    for owner in sorted(range(len(prompts)), key=lambda index: tuple(prompts[index])):
        prompt, shared = prompts[owner], 0
        if previous is not None:
            shared = shared_length(prompts[previous], prompt)
            paths[owner, :shared] = paths[previous, :shared]
        paths[owner, shared : len(prompt)] = len(ids) + np.arange(len(prompt) - shared)
        ids += prompt[shared:]
        positions += range(shared, len(prompt))
        owners += [owner] * (len(prompt) - shared)
        previous = owner
    return Tree(np.array(ids), np.array(positions), np.array(owners), paths)


def branch(
    trunk: Tree, members: Indices, first: Indices, last: Indices, shared: Indices
) -> tuple[Tree, Indices]:
    """A fresh copy of positions `first..last` of each member's path, hanging off `trunk`.

    A member's first `shared` positions are those of the member before it. Returns the new tree and,
    for each of its rows, the trunk's row that it copies.
    """
    counts = last + 1 - (first := np.maximum(first, shared))
    owners, positions = np.repeat(np.arange(len(members)), counts), spans(first, counts)
    paths = trunk.paths[members]
    copied = paths[owners, positions]
    paths[owners, positions] = len(trunk.ids) + np.arange(len(owners))
    if shared.any():
        own = np.arange(paths.shape[1]) >= shared[:, None]
        source = np.maximum.accumulate(own * np.arange(len(members))[:, None])
        paths = np.take_along_axis(paths, source, axis=0)
    return Tree(trunk.ids[copied], positions, owners, paths, past=len(trunk.ids)), copied


def tile(tree: Tree) -> Tiles:
    rows, longest = len(tree.ids), tree.paths.shape[1]
    size = min(rows, max(SMALLEST_TILE, longest // 4))
    count, nodes = -(-rows // size), tree.past + rows
    queries = np.minimum(np.arange(count * size), rows - 1).reshape(count, size)
    # Of one prompt's rows in a tile, the last sees all that the others see.
    ends = np.flatnonzero(np.diff(tree.owners * count + np.arange(rows) // size, append=-1))
    steps = np.arange(longest)
    seen = steps <= tree.positions[ends, None]
    paths, used = tree.paths[tree.owners[ends]], np.zeros(count * nodes, bool)
    used[(paths + ends[:, None] // size * nodes)[seen]] = True
    position = np.empty(nodes, np.intp)
    position[paths[seen]] = np.broadcast_to(steps, seen.shape)[seen]

    which, node = np.divmod(np.flatnonzero(used), nodes)
    counts = np.bincount(which)
    real = np.arange(counts.max()) < counts[:, None]
    keys, positions = np.zeros(real.shape, np.intp), np.full(real.shape, longest)
    keys[real], positions[real] = node, position[node]
    return Tiles(queries, keys, positions)
