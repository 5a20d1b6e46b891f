import numpy as np
import pytest

import by_hand
from claimtest import load_model
from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.models.hooks import on_output
from planted import measure


def answers(*rows):
    table = Table.of(
        "t", [dict(zip(("prompt", "lead", "competitor"), r, strict=True)) for r in rows]
    )
    return by_hand.gpt2(table), table


def scored(model, table):
    return measure("logit-difference", model, table)


def test_whole_answers_score_as_in_a_plain_forward(tiny):
    table = by_hand.errands()
    model = tiny.reading(table)
    expected = by_hand.scores(model, table)
    np.testing.assert_allclose(scored(model, table).rows["logit difference"], expected, atol=1e-4)


def test_one_token_answers_score_the_same_on_only_their_rows_of_the_head(tiny, tmp_path):
    table = by_hand.errands().take(range(4))
    model = load_model(tiny.name, store=tmp_path, device="cpu").reading(table)
    widths = []
    with on_output(model.network.head, lambda logits: widths.append(logits.shape[-1])):
        found = scored(model, table).rows["logit difference"]
    assert widths == [5]
    np.testing.assert_allclose(found, by_hand.scores(model, table), atol=1e-4)


def test_answers_that_share_their_first_token_still_differ():
    (found,) = scored(*(given := answers(("The sum is", "1 2", "1 3")))).rows["logit difference"]
    assert found == pytest.approx(by_hand.score(*given, 0), abs=1e-4)
    assert abs(found) > 0.01


def test_an_answer_that_starts_another_in_its_list_is_not_counted_twice():
    model, table = answers(("Go to", ["New", "New York"], "Rome"), ("Go to", "New", "Rome"))
    listed, alone = measure("score", model, table, metric="probability").rows["score"]
    assert listed == pytest.approx(alone)


def test_an_answer_that_ends_the_prompt_is_flagged():
    assert not scored(*answers(("Say yes or no now", "yes", "no"))).notes
    echoing = answers(("Say", "yes", "no"), ("Say yes or no", "yes", "no"))
    assert "t, row 2" in scored(*echoing).notes[0]


def test_equal_answers_are_refused_with_their_row():
    with pytest.raises(DataError, match="t, row 1: the lead and the competitor are the same"):
        scored(*answers(("Say", "yes", "yes")))
    with pytest.raises(DataError, match="share an answer"):
        measure("score", *answers(("Say", ["a", "b"], "b")), metric="probability-difference")
