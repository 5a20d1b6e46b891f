import numpy as np

import by_hand
from claimtest.measures.base import Trial
from claimtest.measures.logit_difference import accuracy
from claimtest.measures.plans import PairingParams
from planted import measure


def test_the_statistics_are_those_of_a_plain_forward():
    table = by_hand.errands()
    model = by_hand.gpt2(table)
    expected, found = by_hand.scores(model, table), measure("logit-difference", model, table)
    assert by_hand.close(found.statistics["logit_difference"], expected.mean())
    assert by_hand.close(found.statistics["accuracy"], (expected > 0).float().mean())


def test_an_answer_column_says_which_word_is_right():
    table = by_hand.errands()
    right = [*table["lead"][:2], *table["competitor"][2:4], "", "", "", ""]
    scores = np.array([1, 1, -1, 1, 1, 1, 1, 1])
    found = accuracy(scores, table.with_column("answer", right))
    assert (found.value, found.n) == (0.75, 4)
    assert accuracy(scores, table.with_column("answer", [""] * 8)).undefined


def test_a_misspelt_answer_is_named_and_not_dropped():
    table = by_hand.errands()
    right = [*table["lead"][:7], table["lead"][7].swapcase()]
    assert table.origins[7] in accuracy(np.ones(8), table.with_column("answer", right)).undefined


def test_mismatching_gives_every_row_another_prompt():
    table = by_hand.errands()
    moved = PairingParams(prompts="mismatched").paired(Trial(by_hand.gpt2(table), table))
    assert sorted(moved["prompt"]) == sorted(table["prompt"])
    assert (moved["prompt"] != table["prompt"]).all()
