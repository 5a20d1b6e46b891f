import numpy as np
import pytest

from claimtest.cli import preview
from claimtest.data.repeated_tokens import RepeatedTokens
from claimtest.data.source import Request
from claimtest.engine.model import request
from claimtest.errors import DataError
from planted import tiny_model


def encoded(model, **options):
    table = RepeatedTokens(**options).load(request("quick", [model]))
    return table, np.array(model.reading(table).encode(table))


@pytest.mark.parametrize("name", ["tiny-gpt2", "tiny-llama"])
def test_one_start_token_is_followed_by_different_tokens_twice(name):
    model = tiny_model(name)
    _, ids = encoded(model)
    assert ids.shape == (32, 101)
    assert np.isin(ids, model.tokenizer.all_special_ids).tolist() == [[True] + [False] * 100] * 32
    assert (ids[:, 1:51] == ids[:, 51:]).all()
    assert {len(set(row)) for row in ids} == {51}
    assert (encoded(model, groups=3)[1] == ids[:3]).all()


def test_the_corrupted_prompt_ends_alike_and_repeats_nothing():
    (table, clean), (_, plain) = (encoded(tiny_model(), repeat=each) for each in (True, False))
    assert tiny_model().encode(table.with_column("prompt", table["corrupted"])) == plain.tolist()
    assert (plain[:, 51:] == clean[:, 51:]).all()
    assert {len(set(row)) for row in plain} == {101}


def test_the_preview_shows_the_tokens_and_not_their_numbers():
    table, _ = encoded(tiny_model(), length=3, groups=2)
    sizes, prompt = preview.of_tokens(tiny_model(), table)
    assert sizes == "7 to 7 tokens a prompt, 14 in all"
    assert prompt.startswith('prompt: "<|end|>" ')


def test_too_small_a_vocabulary_is_refused():
    with pytest.raises(DataError, match="needs 100 different tokens, and there are 99"):
        RepeatedTokens().load(Request(ordinary_tokens=lambda: range(99)))
