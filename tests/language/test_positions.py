from dataclasses import replace

import pytest

import by_hand
from claimtest import Place
from claimtest.errors import ClaimtestError, DataError
from claimtest.language.answers import Answers

TABLE = by_hand.errands().take([5])  # Then Flo and Ed went out to sea so Ed waved to: Flo and Ed


def located(positions, table=TABLE):
    model = by_hand.gpt2(table)
    sequences = Answers(model, table, [model.answer_lists(table, "lead")]).sequences
    return sequences.where(Place(positions=positions).positions)[0].nonzero()[0].tolist(), sequences


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("last", [11, 12, 13]),
        ("all", list(range(14))),
        (-1, [11]),
        ([0, -2, 10], [0, 10]),
        ("9..-1", [9, 10, 11]),
        ({"of": "Name"}, [1]),
        ({"of": "competitor"}, [9]),
        ({"of": "lead"}, [1, 2, 3]),
        ({"of": "competitor", "mention": "first"}, [3]),
        ({"of": "lead", "token": "last", "offset": 1}, [4]),
        ({"of": "name", "offset": -1}, [0]),
    ],
)
def test_each_notation_names_its_tokens(written, expected):
    assert located(written)[0] == expected


def test_a_mention_is_found_inside_a_chat_template():
    (place,), answers = located({"of": "name"}, replace(TABLE, chat=True))
    assert answers.model.tokenizer.decode(answers.prompts[0][place]) == " Flo"


@pytest.mark.parametrize(
    "written", [12, -13, "5..2", "0..40", {"of": "corrupted"}, {"of": "name", "offset": -2}]
)
def test_tokens_that_a_prompt_lacks_are_refused_with_its_row(written):
    with pytest.raises(DataError, match="errands, row 6"):
        located(written)


@pytest.mark.parametrize("written", ["first", [], True, 1.5])
def test_other_notations_get_one_message(written):
    with pytest.raises(ClaimtestError, match=r"\A[^\n]*names no tokens[^\n]*\Z"):
        Place(positions=written)
