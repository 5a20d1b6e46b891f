"""Keep unedited passes, so that later work on the same prompts need not repeat them.

A sweep, an audit or the next claim often edits the prompts that were just edited. Passes stay in
memory up to an allowance, and on a CPU those for edits then go to disk, which is far quicker than
running them again. The least recently used go first. Without a kept pass the results are the same.
"""

import shutil
import uuid
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from claimtest.engine.requests import NO_EDITS, Rows
from claimtest.engine.tree.attention import Memory
from claimtest.engine.tree.packing import Tree
from claimtest.models.loading import bytes_free
from claimtest.models.network import Network
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices, Tokens

SHARE_OF_FREE_MEMORY, SHARE_OF_FREE_DISK = 0.25, 0.5
MOST_BYTES = 2**29
"""In a CPU's memory, where running out can kill the process with no error to catch."""
MOST_BYTES_ON_DISK = 2**34

Spot = tuple[int, Site]
"""A block, and a site in it."""


@dataclass
class Pass:
    """An unedited pass over some prompts, and what is needed to resume from it."""

    members: Indices
    layout: Tree
    memory: Memory = field(default_factory=dict)
    states: dict[Spot, Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class Reach:
    """What a pass holds, or must hold."""

    first: int
    """The first block from which an edit can be resumed."""
    deepest: int
    site: Site
    """Where the pass stops in the deepest block, of which only the rows read are finished."""
    spots: frozenset[Spot] = frozenset()
    """States that it must have."""


@dataclass(eq=False)
class _Kept:
    done: Pass
    rows: dict[tuple[int, ...], int]
    """Each prompt's place in the tree."""
    reach: Reach
    finished: Indices
    size: int
    on_disk: bool
    used: int

    def serves(self, part: Pass, reach: Reach, read: Rows) -> bool:
        had = self.reach
        if had.first > reach.first or not reach.spots <= part.states.keys():
            return False
        if (reach.deepest, reach.site) != (had.deepest, had.site):
            return reach.deepest < had.deepest
        own = read.take(np.flatnonzero(np.isin(read.prompt, part.members)))
        slots = part.layout.paths[np.searchsorted(part.members, own.prompt), own.position]
        return bool(np.isin(slots, self.finished).all())


_clock = count()


class Shelf:
    """The kept passes of one network."""

    def __init__(self, network: Network) -> None:
        self.condition, self.scratch = network.condition(), network.scratch
        self.room = SHARE_OF_FREE_MEMORY * bytes_free(str(network.device))
        """The most bytes in memory, for all networks together."""
        if network.device.type == "cpu":
            self.room = min(self.room, MOST_BYTES)
        else:
            self.scratch = None
        self.kept: list[_Kept] = []
        self.holding: dict[tuple[int, ...], list[_Kept]] = defaultdict(list)
        """Those that hold each prompt."""
        self.found: list[Pass] = []
        """What `find` last gave. `forget` empties it, and their prompts are then run afresh."""
        self.since = 0
        """When the present work began. Its own passes do not push each other out."""

    def find(self, prompts: Sequence[Tokens], reach: Reach, read: Rows) -> list[Pass]:
        """Passes over some of `prompts`, which are to be `read` at those rows. None is in two."""
        self.since, own = next(_clock), defaultdict(list)
        for member, prompt in enumerate(map(tuple, prompts)):
            for kept in self.holding.get(prompt, ()):
                own[kept].append((member, kept.rows[prompt]))
        self.found, left = [], np.ones(len(prompts), bool)
        for kept, pairs in sorted(own.items(), key=lambda item: -len(item[1])):
            members, rows = (both := np.array(pairs))[left[both[:, 0]]].T
            layout = replace(kept.done.layout, paths=kept.done.layout.paths[rows])
            done = replace(kept.done, members=members, layout=layout)
            if len(members) and kept.serves(done, reach, read):
                kept.used, left[members] = next(_clock), False
                self.found.append(done)
        return self.found

    def keep(self, done: Pass, prompts: Sequence[Tokens], reach: Reach, finished: Indices) -> None:
        memory = dict([*done.memory.items()][reach.first :])
        tensors = [*done.states.values(), *(each for pair in memory.values() for each in pair)]
        size = sum(each.nbytes for each in tensors)
        places = (False,) if reach.first == NO_EDITS else (False, True)
        on_disk = next((each for each in places if self._make_room(size, each)), None)
        if on_disk is None:
            return
        # Keys and values can be views of a tensor that holds the queries too.
        tensors = [x.clone() if x.untyped_storage().nbytes() > x.nbytes else x for x in tensors]
        if on_disk and self.scratch and not (tensors := _mapped(tensors, self.scratch)):
            return
        left = iter(tensors)
        states = {at: next(left) for at in done.states}
        memory = {module: (next(left), next(left)) for module in memory}
        own = {tuple(prompts[member]): row for row, member in enumerate(done.members)}
        done = replace(done, memory=memory, states=states)
        self.kept.append(kept := _Kept(done, own, reach, finished, size, on_disk, next(_clock)))
        for prompt in own:
            self.holding[prompt].append(kept)

    def _make_room(self, size: int, on_disk: bool) -> bool:
        every = [(s, each) for s in _shelves.values() for each in s.kept if each.on_disk == on_disk]
        held = sum(each.size for _, each in every)
        excess = size + held - (self._room_on_disk(held) if on_disk else self.room)
        older = [pair for pair in every if pair[1].used < self.since]
        if excess > sum(each.size for _, each in older):
            return False
        for shelf, kept in sorted(older, key=lambda pair: pair[1].used) if excess > 0 else ():
            shelf.drop(kept)
            if (excess := excess - kept.size) <= 0:
                break
        return True

    def _room_on_disk(self, held: int) -> float:
        """It is asked each time, since other processes may be keeping passes too."""
        if self.scratch is None or not self.scratch.is_dir():
            return 0
        free = shutil.disk_usage(self.scratch).free
        return min(SHARE_OF_FREE_DISK * (held + free), MOST_BYTES_ON_DISK)

    def drop(self, kept: _Kept) -> None:
        self.kept.remove(kept)
        for prompt in kept.rows:
            self.holding[prompt].remove(kept)
            if not self.holding[prompt]:
                del self.holding[prompt]


def _mapped(tensors: list[Tensor], folder: Path) -> list[Tensor]:
    """The same, backed by a file that lasts only as long as they do. None, if the disk is full."""
    path = folder / f".pass.{uuid.uuid4().hex}.partial"
    try:
        save_file({str(at): each.contiguous() for at, each in enumerate(tensors)}, path)
        found = load_file(path)
        return [found[str(at)] for at in range(len(tensors))]
    except (OSError, SafetensorError):
        return []
    finally:
        with suppress(OSError):
            path.unlink()


_shelves: WeakKeyDictionary[Network, Shelf] = WeakKeyDictionary()


def shelf_of(network: Network) -> Shelf | None:
    """None while someone else's hooks are in place, since a pass may depend on them."""
    if (condition := network.condition()) is None:
        return None
    if network not in _shelves or _shelves[network].condition != condition:
        _shelves[network] = Shelf(network)
    return _shelves[network]


def forget() -> bool:
    """Free every kept pass. Returns whether there were any."""
    any_kept = any(shelf.kept for shelf in _shelves.values())
    for shelf in _shelves.values():
        # Work that is under way still holds its shelf, and must keep no more.
        shelf.kept, shelf.holding, shelf.room, shelf.scratch = [], {}, 0, None
        shelf.found.clear()
    _shelves.clear()
    return any_kept
