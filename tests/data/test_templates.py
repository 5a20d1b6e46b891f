from collections import Counter
from itertools import permutations

import pytest

from claimtest.data.source import Request
from claimtest.data.tables import as_table
from claimtest.errors import DataError, FileError
from claimtest.run.claimfile import read_claim
from planted import WORKSPACE

NAMES = [f"N{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
FACTS = [{"subject": "Paris", "answer": "France"}, {"answer": "Italy", "subject": "Rome"}]
GIVING = {
    "templates": [{"prompt": f"{{a}} {verb} {{b}} {{n}}", "lead": "{a}"} for verb in "xy"],
    "slots": {"a": NAMES, "b": NAMES[::-1], "n": [1, 2]},
}


def drawn(*templates, **slots):
    return as_table({"templates": templates, "slots": slots})


def test_templates_take_turns_and_their_slots_are_columns():
    table = as_table(GIVING)
    assert list(table["template"]) == ["0", "1"] * 64
    words = zip(table["a"], "xy" * 64, table["b"], table["n"], strict=True)
    assert list(table["prompt"]) == [" ".join(each) for each in words]
    assert (table["lead"] == table["a"]).all()
    assert (table["a"] != table["b"]).all()
    assert len(set(table["group"])) == 128


def test_a_larger_count_extends_a_smaller_and_a_seed_draws_anew():
    full = as_table(GIVING, Request("full"))
    assert len(full) == 1024
    assert full.take(range(7)).fingerprint == as_table(GIVING | {"groups": 7}).fingerprint
    assert as_table(GIVING | {"seed": 1}).fingerprint != as_table(GIVING).fingerprint
    # Each name is expected 39 times, with a deviation under 7.
    assert all(15 < count < 65 for slot in "ab" for count in Counter(full[slot]).values())


def test_a_small_space_gives_each_prompt_once_whatever_the_other_slots_hold():
    table = drawn("{a}{b}{c}", **{name: list("wxyz") for name in "abcd"}, unseen=NAMES)
    assert sorted(table["prompt"]) == ["".join(each) for each in permutations("wxyz", 3)]
    assert {"".join(sorted(text)) for text in table["prompt"] + table["d"]} == {"wxyz"}
    assert sorted(drawn("{a}", "x", a=["x", "y", "y"])["prompt"]) == ["x", "y"]


def test_linked_words_are_drawn_together_and_a_second_draw_takes_its_slots_name():
    table = drawn("{subject} is in", fact=FACTS)
    assert sorted(table["prompt"] + table["answer"]) == ["Paris is inFrance", "Rome is inItaly"]
    table = drawn("{fact_subject} {other_answer}", fact=FACTS, other=FACTS)
    assert sorted(table["prompt"]) == ["Paris Italy", "Rome France"]


def test_braces_are_filled_once_and_lists_stay_lists():
    template = {"prompt": "{{{a}}} {{a}}\n", "lead": ["{b}", "c"], "corrupted": "{b}\n"}
    table = drawn(template, a=["{b}"], b=['"'])
    assert (*table["prompt"], *table["corrupted"]) == ("{{b}} {a}\n", '"\n')
    assert table.lists("lead") == [['"', "c"]]


def test_a_slot_can_be_the_group_and_a_split_is_checked_as_in_a_file():
    assert set(as_table(GIVING | {"group": "n"})["group"]) == {"1", "2"}
    templates = [{"prompt": side + " {a}", "split": side} for side in ("train", "test")]
    assert list(drawn(*templates, a=["x"])["split"]) == ["train", "test"]
    with pytest.raises(DataError, match='templates, row 2: this group is in split "test"'):
        as_table({"templates": templates, "slots": {"a": ["x"]}, "group": "a"})


def test_rows_over_the_size_limit_are_refused_before_they_are_built():
    with pytest.raises(DataError, match="over the limit"):
        drawn("{a}" * 10_000, a=["x" * 10**6])


@pytest.mark.parametrize(
    ("template", "slot", "line", "cause"),
    [
        ('"{nmae}"', "b: [z]", 7, 'unknown slot "nmae"; did you mean "name"'),
        ('"{name.__class__}"', "b: [z]", 7, "write {{ and }}"),
        ('"{0}"', "b: [z]", 7, 'unknown slot "0"'),
        ('"{name!r}"', "b: [z]", 7, 'unknown slot "name!r"'),
        ('"{name"', "b: [z]", 7, "has no partner"),
        ("{prompt: {name}}", "b: [z]", 7, "put quotes round them"),
        ("{prompt: a, lead: b}", "b: [z]", 7, "differ from those of the first: lead"),
        ('"Hi {name}"', "b: [z]", 7, "would add no rows"),
        ('""', "b: [z]", 7, 'has no "prompt"'),
        ("a", "b: [x]", 9, "2 slots share this list"),
        ("a", "b: []", 10, "at least 1 item"),
        ("a", "b: [y, {k: z}]", 10, "all be mappings"),
        ("a", "b: [y, null]", 10, "expected a word"),
        ("a", "b: [{Name: z}]", 10, 'already filled by the slot "name"'),
        ("a", "prompt: [z]", 7, "is a column too"),
    ],
)
def test_a_mistake_is_found_at_its_line_when_the_claim_is_read(
    template, slot, line, cause, tmp_path
):
    (path := tmp_path / "claim.yaml").write_text(
        "statement: Mine.\nmeasure: logit-difference\nrequire: {accuracy: {above: 0.5}}\n"
        f'data:\n  templates:\n  - "Hi {{name}}"\n  - {template}\n'
        f"  slots:\n    name: [x]\n    {slot}\n"
    )
    with pytest.raises(FileError) as caught:
        read_claim(path, WORKSPACE)
    assert line in [each.line for each in caught.value.problems if cause in each.cause]
