"""A template's slots: the words that each can take, and drawing them without repeats."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from random import Random
from typing import Any

from claimtest.data.cells import as_text


@dataclass(frozen=True)
class Slot:
    names: tuple[str, ...]
    """What a template can put in braces: the slot's own name, or the keys of its items."""
    items: tuple[tuple[str, ...], ...]
    """Each choice's words, one for each name. They are sorted, so equal lists compare equal."""


def slots_of(listed: Mapping[str, Sequence[Any]]) -> dict[str, Slot]:
    """Where slots of mappings share a key, it takes the slot's name before it: `fact_subject`."""
    keys = {name: sorted(own[0]) for name, own in listed.items() if isinstance(own[0], dict)}
    uses = Counter(key for own in keys.values() for key in own)
    slots = {}
    for name, own in listed.items():
        if name in keys:
            names = tuple(f"{name}_{key}" if uses[key] > 1 else key for key in keys[name])
            items = {tuple(as_text(item[key]) for key in keys[name]) for item in own}
        else:
            names, items = (name,), {(as_text(item),) for item in own}
        slots[name] = Slot(names, tuple(sorted(items)))
    return slots


def draws(slots: Collection[Slot], shown: set[str], rng: Random) -> Iterator[dict[str, str]]:
    """Every way to fill the slots that have a name in `shown`, once each and in a random order.

    The other slots are filled afresh each time. Slots with equal lists take different items.
    """
    varied = [slot for slot in slots if shown.intersection(slot.names)]
    ordered = [*varied, *(slot for slot in slots if slot not in varied)]
    rivals = [
        [other for other in range(place) if ordered[other].items == slot.items]
        for place, slot in enumerate(ordered)
    ]
    sizes = [len(slot.items) - len(own) for slot, own in zip(ordered, rivals, strict=True)]
    ways, others = prod(sizes[: len(varied)]), prod(sizes[len(varied) :])
    for way in _shuffled(ways, rng):
        number, words = way + ways * rng.randrange(others), dict[str, str]()
        chosen: list[int] = []
        for slot, size, own in zip(ordered, sizes, rivals, strict=True):
            number, choice = divmod(number, size)
            for taken in sorted(chosen[other] for other in own):
                choice += taken <= choice
            chosen.append(choice)
            words.update(zip(slot.names, slot.items[choice], strict=True))
        yield words


def _shuffled(count: int, rng: Random) -> Iterator[int]:
    """A shuffle of `range(count)` that costs only what is read of it, since counts can be vast."""
    moved: dict[int, int] = {}
    for place in range(count):
        other = rng.randrange(place, count)
        yield moved.get(other, other)
        moved[other] = moved.get(place, place)
