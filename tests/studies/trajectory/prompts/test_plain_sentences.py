from collections import Counter

import pytest
from pydantic import ValidationError

from claimtest.data.source import Request
from claimtest.studies.trajectory.prompts.plain_sentences import PlainSentences, wordings


def test_there_are_196_sentences_and_no_wording_of_any_is_repeated():
    table = PlainSentences(rewordings=True).load(Request("full"))
    assert len(set(table["prompt"])) == len(table) == 5 * 196
    assert set(Counter(table["condition"]).values()) == {196}
    assert len(PlainSentences().load(Request("full"))) == 196


def test_a_line_gives_a_sentence_and_its_four_rewordings():
    assert wordings("at noon|the dog|the cat|slept|It dozed at midday", "Snow fell.") == {
        "clean": "At noon, the dog slept.",
        "rename": "At noon, the cat slept.",
        "permuted": "The dog slept at noon.",
        "irrelevant": "Snow fell. At noon, the dog slept.",
        "paraphrase": "It dozed at midday.",
    }


def test_more_sentences_than_there_are_is_refused():
    with pytest.raises(ValidationError, match="196"):
        PlainSentences(groups=197)
