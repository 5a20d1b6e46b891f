"""Lay prompts out for one forward pass: as a prefix tree, with no padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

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
    distance: NDArray[np.int32]
    """(tiles, size, most keys): how many positions back a key is, or -1 if it is off the path."""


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


def branch(trunk: Tree, members: Indices, first: Indices, last: Indices) -> tuple[Tree, Indices]:
    """A fresh copy of positions `first..last` of each member's path, hanging off `trunk`.

    Returns the new tree and, for each of its rows, the trunk's row that it copies.
    """
    counts = last - first + 1
    owners, positions = np.repeat(np.arange(len(members)), counts), spans(first, counts)
    paths = trunk.paths[members]
    copied = paths[owners, positions]
    paths[owners, positions] = len(trunk.ids) + np.arange(len(owners))
    return Tree(trunk.ids[copied], positions, owners, paths, past=len(trunk.ids)), copied


def tile(tree: Tree) -> Tiles:
    rows, longest = len(tree.ids), tree.paths.shape[1]
    size = min(rows, max(SMALLEST_TILE, longest // 4))
    count = -(-rows // size)
    queries = np.minimum(np.arange(count * size), rows - 1).reshape(count, size)
    position = tree.positions[queries][..., None]
    # Past its own position a row names itself again, which keeps the array rectangular.
    steps = np.minimum(np.arange(longest), position)
    seen = tree.paths[tree.owners[queries][..., None], steps]

    which = np.arange(count)[:, None, None]
    used = np.zeros((count, tree.past + rows), bool)
    used[which, seen] = True
    column = used.cumsum(axis=1) - 1
    keys = np.zeros((count, column.max() + 1), np.intp)
    keys[used.nonzero()[0], column[used]] = used.nonzero()[1]
    distance = np.full((count, size, keys.shape[1]), -1, np.int32)
    distance[which, np.arange(size)[:, None], column[which, seen]] = position - steps
    return Tiles(queries, keys, distance)
