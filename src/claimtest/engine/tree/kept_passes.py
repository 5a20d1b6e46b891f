"""Keep unedited passes, so that later work on the same prompts need not repeat them.

A sweep, an audit or the next claim often edits the prompts that were just edited. Passes stay in
memory up to an allowance, and on a CPU the rest go to disk, which is far quicker than running them
again. The least recently used go first. Without a kept pass the results are the same.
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

from claimtest.engine.tree.attention import Memory
from claimtest.engine.tree.packing import Tree
from claimtest.models.loading import bytes_free
from claimtest.models.network import Network
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices, Tokens

SHARE_OF_FREE_MEMORY, SHARE_OF_FREE_DISK = 0.25, 0.5
MOST_BYTES = 2**30
"""In a CPU's memory, where running out can kill the process with no error to catch."""


@dataclass
class Pass:
    """An unedited pass over some prompts, and what is needed to resume from it."""

    members: Indices
    layout: Tree
    memory: Memory = field(default_factory=dict)
    states: dict[tuple[int, Site], Tensor] = field(default_factory=dict)


@dataclass(frozen=True)
class Reach:
    """What a pass holds, or must hold."""

    first: int
    """The first block that can be edited or read."""
    deepest: int
    site: Site
    """Where the pass stops in the deepest block, of which only the rows read are finished."""


@dataclass(eq=False)
class _Kept:
    done: Pass
    prompts: list[tuple[int, ...]]
    reach: Reach
    finished: Indices
    size: int
    on_disk: bool
    used: int


_clock = count()


class Shelf:
    """The kept passes of one network."""

    def __init__(self, network: Network) -> None:
        self.condition, self.scratch = network.condition(), network.scratch
        self.room = {False: SHARE_OF_FREE_MEMORY * bytes_free(str(network.device)), True: 0.0}
        """The most bytes for all networks together, by whether they are on disk."""
        if network.device.type == "cpu":
            self.room[False] = min(self.room[False], MOST_BYTES)
            if self.scratch is not None and self.scratch.is_dir():
                self.room[True] = SHARE_OF_FREE_DISK * shutil.disk_usage(self.scratch).free
        self.kept: list[_Kept] = []
        self.places: dict[tuple[int, ...], tuple[_Kept, int]] = {}
        self.since = 0
        """When the present work began. Its own passes do not push each other out."""

    def find(
        self, prompts: Sequence[Tokens], reach: Reach, prompt: Indices, position: Indices
    ) -> list[Pass]:
        """Passes over some of `prompts`, which are to be read at these tokens."""
        self.since, own = next(_clock), defaultdict(list)
        for member, each in enumerate(prompts):
            if place := self.places.get(tuple(each)):
                own[place[0]].append((member, place[1]))
        found = []
        for kept, pairs in own.items():
            members, rows = np.array(pairs).T
            layout, had = replace(kept.done.layout, paths=kept.done.layout.paths[rows]), kept.reach
            serves = had.first <= reach.first and reach.deepest < had.deepest
            if had.first <= reach.first and (reach.deepest, reach.site) == (had.deepest, had.site):
                read = np.isin(prompt, members)
                slots = layout.paths[np.searchsorted(members, prompt[read]), position[read]]
                serves = bool(np.isin(slots, kept.finished).all())
            if serves:
                kept.used = next(_clock)
                found.append(replace(kept.done, members=members, layout=layout))
        return found

    def keep(self, done: Pass, prompts: Sequence[Tokens], reach: Reach, finished: Indices) -> None:
        states = {at: each for at, each in done.states.items() if at[0] >= reach.first - 2}
        memory = dict([*done.memory.items()][reach.first :])
        tensors = [*states.values(), *(each for pair in memory.values() for each in pair)]
        size = sum(each.nbytes for each in tensors)
        on_disk = next((each for each in self.room if self._make_room(size, each)), None)
        if on_disk is None:
            return
        # Keys and values can be views of a tensor that holds the queries too.
        tensors = [x.clone() if x.untyped_storage().nbytes() > x.nbytes else x for x in tensors]
        if on_disk and self.scratch and not (tensors := _mapped(tensors, self.scratch)):
            return
        left = iter(tensors)
        states = {at: next(left) for at in states}
        memory = {module: (next(left), next(left)) for module in memory}
        own = [tuple(prompts[member]) for member in done.members]
        done = replace(done, memory=memory, states=states)
        self.kept.append(kept := _Kept(done, own, reach, finished, size, on_disk, next(_clock)))
        self.places |= {prompt: (kept, row) for row, prompt in enumerate(own)}

    def _make_room(self, size: int, on_disk: bool) -> bool:
        every = [(s, each) for s in _shelves.values() for each in s.kept if each.on_disk == on_disk]
        excess = size + sum(each.size for _, each in every) - self.room[on_disk]
        older = [pair for pair in every if pair[1].used < self.since]
        if excess > sum(each.size for _, each in older):
            return False
        for shelf, kept in sorted(older, key=lambda pair: pair[1].used) if excess > 0 else ():
            shelf.drop(kept)
            if (excess := excess - kept.size) <= 0:
                break
        return True

    def drop(self, kept: _Kept) -> None:
        self.kept.remove(kept)
        for prompt in kept.prompts:
            if self.places.get(prompt, (None,))[0] is kept:
                del self.places[prompt]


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
        shelf.kept, shelf.places, shelf.room = [], {}, dict.fromkeys(shelf.room, 0.0)
    _shelves.clear()
    return any_kept
