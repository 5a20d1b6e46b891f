import numpy as np
import pytest
import torch

import by_hand
from by_hand import block, close, on_heads, on_output
from claimtest.language import states
from planted import measure, tiny_model

TABLE = by_hand.errands()
MODEL = by_hand.gpt2(TABLE)


def drop(hooks):
    return (by_hand.scores(MODEL, TABLE) - by_hand.scores(MODEL, TABLE, hooks)).mean()


def ablated(**params):
    return measure("ablation", MODEL, TABLE, **params)


def test_zeroed_heads_match_plain_hooks(monkeypatch):
    monkeypatch.setattr(states, "BYTES_AT_ONCE", 3)
    expected = drop(
        lambda *_: [on_heads(2, lambda z: z[:, 1].zero_()), on_heads(5, lambda z: z[:, 3].zero_())]
    )
    assert close(ablated(heads=["L2H1", "L5H3"], fill="zero").statistics["drop"], expected)


@pytest.mark.parametrize("layer", [0, 7])
def test_an_ablated_block_is_skipped(layer):
    expected = drop(lambda *_: [on_output(block(layer), lambda x, before: x.copy_(before))])
    assert close(ablated(layers=layer).statistics["drop"], expected)


def test_the_mean_keeps_the_first_token_apart():
    seen = []
    for text in TABLE["corrupted"]:
        ids = MODEL.tokenizer(text)["input_ids"]
        by_hand.run(ids, [on_output(block(3).mlp, lambda x, _: seen.append(x))])

    def to_mean(states, _):
        states[0] = torch.stack([each[0] for each in seen]).mean(0)
        states[1:] = torch.cat([each[1:] for each in seen]).mean(0)

    found = ablated(layers=3, site="mlp", mean_over="corrupted")
    assert close(found.statistics["drop"], drop(lambda *_: [on_output(block(3).mlp, to_mean)]))


def test_frozen_attention_leaves_only_the_direct_paths():
    def hooks(prompt, answer):
        own = {}
        saving = [on_heads(b, lambda z, b=b: own.update({b: z})) for b in range(5, 8)]
        by_hand.run(prompt + answer, saving)
        held = [on_heads(b, lambda z, b=b: z.copy_(own[b])) for b in own]
        return [*held, on_heads(4, lambda z: z[:, 2].zero_())]

    found = ablated(heads="L4H2", fill="zero", attention="frozen").statistics["drop"]
    assert close(found, drop(hooks))
    assert not close(found, ablated(heads="L4H2", fill="zero").statistics["drop"].value)


def test_the_map_holds_each_heads_own_drop():
    heat = ablated(heads="L0H0", positions="last", map=True).figures[1]
    alone = ablated(heads="L6H1", positions="last").statistics["drop"].value
    assert heat.values[6][1] == pytest.approx(alone, rel=2e-3)


def test_draws_made_at_once_equal_those_made_one_by_one():
    params = {"layers": [2, 3], "site": "mlp", "positions": "last", "components": "random"}
    together = ablated(draws=4, **params).draws["drop"]
    apart = [ablated(draw=n, **params).statistics["drop"].value for n in range(4)]
    np.testing.assert_allclose(together, apart, atol=1e-5)
    assert len(set(together)) == 4


@pytest.mark.parametrize("family", ["tiny-llama", "tiny-gemma"])
def test_zeroing_every_head_equals_zeroing_an_attention_that_has_no_bias(family):
    tiny = tiny_model(family)
    heads = [f"L3H{head}" for head in range(tiny.shape.heads)]
    by_heads = measure("ablation", tiny, TABLE, heads=heads, fill="zero").statistics["drop"]
    whole = measure("ablation", tiny, TABLE, layers=3, site="attention", fill="zero")
    assert close(by_heads, whole.statistics["drop"].value)
    assert abs(by_heads.value) > 1e-3
