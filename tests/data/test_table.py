from dataclasses import replace

import pytest

from claimtest.data.table import Table
from claimtest.errors import DataError

ROWS = [{"prompt": prompt, "group": group} for prompt, group in zip("abcd", "xxyz", strict=True)]


def items(cell):
    return Table.of("t", [{"prompt": "p", "lead": cell}]).lists("lead")[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('["is", "caf\\u00e9"]', ["is", "café"]),
        (str(["is", "isn't"]), ["is", "isn't"]),
        (["a, b", " c"], ["a, b", " c"]),
        ("[1, 2.50]", ["1", "2.50"]),
        ("is", ["is"]),
        ("[MASK]", ["[MASK]"]),
        ('["', ['["']),
    ],
)
def test_a_cell_gives_its_items(cell, expected):
    assert items(cell) == expected


@pytest.mark.parametrize(
    "cell", ["[]", "[is, was]", "['a' 'b']", '["a", "b"', "[null, 1]", "[[1], 2]", "[len('a')]"]
)
def test_a_malformed_or_empty_list_is_refused_by_row(cell):
    with pytest.raises(DataError, match=r"t, row 1: the lead .* list"):
        items(cell)


@pytest.mark.parametrize(
    "option", [{"bos": True}, {"answer_space": False}, {"spelled": {"a": [3]}}]
)
def test_each_option_is_in_the_fingerprint_and_outlives_a_change_of_rows(option):
    table = Table.of("t", ROWS, **option)
    assert table.fingerprint != Table.of("t", ROWS).fingerprint
    changed = table.take([0, 1]).with_column("lead", "mn")
    assert {name: getattr(changed, name) for name in option} == option


def test_the_fingerprint_holds_the_ids_of_its_own_rows_alone():
    table = Table.of("t", ROWS, spelled={"a": [3], "d": [4]})
    other = replace(table, spelled={"a": [3], "d": [5]})
    assert table.fingerprint != other.fingerprint
    assert table.take([0]).fingerprint == other.take([0]).fingerprint


def test_a_mean_and_a_share_are_over_the_tables_groups():
    table = Table.of("t", ROWS)
    mean, share = table.mean([1, 3, 5, 7]), table.share([True, False, False, False])
    assert (mean.value, mean.n, mean.without["x"]) == (4, 3, 6)
    assert (share.value, share.counted) == (0.25, True)
    with pytest.raises(DataError, match=r"has 4 rows.* \(3,\)"):
        table.mean([1, 2, 3])
    with pytest.raises(DataError, match="true or false"):
        table.share([0.5, 1, 1, 1])
