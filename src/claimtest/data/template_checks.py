"""The mistakes in a claim's templates and slots, each with the place where it stands."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from claimtest.data.braces import LITERAL, names_in
from claimtest.data.cells import as_text
from claimtest.data.records import column_name
from claimtest.data.slots import Slot, slots_of
from claimtest.errors import unknown
from claimtest.spec.document import Location

Mistakes = Iterator[tuple[Location, str]]


def mistakes(
    templates: Sequence[Mapping[str, Any]], listed: Mapping[str, Sequence[Any]]
) -> Mistakes:
    yield from _in_keys(templates)
    if malformed := list(_in_items(listed)):
        yield from malformed
        return
    slots = slots_of(listed)
    yield from _in_slots(slots)
    names = [name for slot in slots.values() for name in slot.names]
    for index, template in enumerate(templates):
        for key, value in template.items():
            for cause in _in_cell(key, value, names):
                yield ("templates", index, key), cause


def _in_keys(templates: Sequence[Mapping[str, Any]]) -> Mistakes:
    prompts: dict[str, int] = {}
    for index, template in enumerate(templates):
        at, prompt = ("templates", index), as_text(template.get("prompt"))
        if not prompt.strip():
            yield at, f'template {index} has no "prompt"'
        elif (first := prompts.setdefault(prompt, index)) != index:
            yield at, f"template {index} has the prompt of template {first}, and would add no rows"
        if odd := ", ".join(sorted(template.keys() ^ templates[0].keys())):
            yield at, f"the keys of template {index} differ from those of the first: {odd}"


def _in_items(listed: Mapping[str, Sequence[Any]]) -> Mistakes:
    for name, items in listed.items():
        shapes = [item.keys() if isinstance(item, dict) else None for item in items]
        for index, item in enumerate(items):
            at, values = ("slots", name, index), item.values() if shapes[index] else [item]
            if shapes[index] != shapes[0]:
                yield at, "the items must all be words, or all be mappings with the same keys"
            elif any(value is None or isinstance(value, dict) for value in values):
                yield at, 'expected a word; write "" for none, and put quotes round null or braces'


def _in_slots(slots: Mapping[str, Slot]) -> Mistakes:
    sharing = Counter(slot.items for slot in slots.values())
    owners: dict[str, str] = {}
    for own, slot in slots.items():
        if (needed := sharing.pop(slot.items, 0)) > len(slot.items):
            cause = f"{needed} slots share this list and take different words from it"
            yield ("slots", own), f"{cause}, but it has only {len(slot.items)}"
        for name in slot.names:
            if (column := column_name(name)) in owners or column == "template":
                owner = f'the slot "{owners[column]}"' if column in owners else "claimtest"
                yield ("slots", own), f'the column "{column}" is already filled by {owner}'
            owners[column] = own


def _in_cell(key: str, value: object, names: Collection[str]) -> Iterator[str]:
    if isinstance(value, dict):
        yield 'YAML reads bare braces as a mapping; put quotes round them, as in "{name}"'
        return
    try:
        used = names_in(value)
    except ValueError as error:
        yield str(error)
        return
    for name in dict.fromkeys(used):
        if name not in names:
            yield unknown("slot", name, names) + ("" if name.isidentifier() else f" ({LITERAL})")
    for name in names:
        if column_name(name) == column_name(key) and value != f"{{{name}}}":
            yield f'the slot "{name}" is a column too; give one of them another name'
