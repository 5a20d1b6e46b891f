import numpy as np
import pytest

import by_hand
from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.language.answers import Answers


def answers(*rows):
    table = Table.of(
        "t", [dict(zip(("prompt", "lead", "competitor"), r, strict=True)) for r in rows]
    )
    return Answers.of(by_hand.gpt2(table), table)


def test_whole_answers_score_as_in_a_plain_forward(tiny):
    table = by_hand.errands()
    model = tiny.reading(table)
    expected = by_hand.scores(model, table)
    np.testing.assert_allclose(Answers.of(model, table).unedited(), expected, atol=1e-4)


def test_one_token_answers_score_the_same_on_only_their_rows_of_the_head(tiny):
    table = by_hand.errands().take(range(4))
    model = tiny.reading(table)
    found = Answers.of(model, table)
    assert len(found.sequences) == 4
    np.testing.assert_allclose(found.unedited(), by_hand.scores(model, table), atol=1e-4)


def test_answers_that_share_their_first_token_still_differ():
    found = answers(("The sum is", "1 2", "1 3"))
    assert found.pairs[0, 0] == found.pairs[0, 1]
    assert found.unedited()[0] == pytest.approx(by_hand.score(found.model, found.data, 0), abs=1e-4)
    assert abs(found.unedited()[0]) > 0.01


def test_an_answer_that_ends_the_prompt_is_flagged():
    assert not answers(("Say yes or no now", "yes", "no")).notes
    assert "t, row 2" in answers(("Say", "yes", "no"), ("Say yes or no", "yes", "no")).notes[0]


def test_equal_answers_are_refused_with_their_row():
    with pytest.raises(DataError, match="t, row 1: the lead and the competitor are the same"):
        answers(("Say", "yes", "yes"))
