"""Generation that computes equal tokens once writes what each case writes alone."""

import numpy as np
import pytest
import torch

from claimtest import Edit, Intervention, add
from claimtest.engine.generation import ENDED, Decoding, generate
from claimtest.engine.variants import joined
from planted import architecture, oracle, tiny_model

PROMPTS = [[5, 6, 7, 8, 9], [5, 6, 7], [5, 6, 7, 8, 3], [9, 9]]
STEPS, DOSES = 7, [0, 0.01, 0.3, 3]
VECTOR = np.random.default_rng(0).standard_normal(32).astype("f4")


@torch.no_grad()
def alone(model, prompt, dose, first, stops):
    module, ids = oracle(model), [*prompt]
    block = next(each for each in module.modules() if isinstance(each, torch.nn.ModuleList))[4]

    def push(_block, _inputs, states):
        states[0, first:] += dose * torch.tensor(VECTOR)

    with block.register_forward_hook(push):
        while len(ids) < len(prompt) + STEPS and not {*ids[len(prompt) :]} & {*stops}:
            ids.append(int(module(torch.tensor([ids]), use_cache=False).logits[0, -1].argmax()))
    return [*ids[len(prompt) :], *[ENDED] * STEPS][:STEPS]


def steered(model, first, stops=()):
    mask = np.tile(np.arange(5 + STEPS) >= first, (len(PROMPTS), 1))
    edits = joined([[Edit(4, add(VECTOR, dose), mask)] for dose in DOSES], len(PROMPTS))
    return generate(model.network, PROMPTS, edits, Decoding(STEPS, stops))


@pytest.mark.parametrize("first", [0, 3])
def test_every_dose_on_prompts_that_start_alike(tiny, first):
    # A prompt can hold a stop token, as a chat does.
    stops = [alone(tiny, PROMPTS[0], 0, 0, [])[2], 6]
    expected = [alone(tiny, prompt, dose, first, stops) for dose in DOSES for prompt in PROMPTS]
    assert steered(tiny, first, stops).tolist() == expected


def test_the_prompts_are_read_once_below_the_edit_and_only_their_ends_in_the_last_block():
    model, rows = tiny_model(), {}
    steered(model, 0)  # The engine's check.
    hooks = [
        block.mlp.c_fc.register_forward_pre_hook(
            lambda _, x, at=at: rows.setdefault(at, x[0][..., 0].numel()) and None
        )
        for at, block in enumerate(model.network.blocks)
    ]
    steered(model, 0)
    for hook in hooks:
        hook.remove()
    starts = {tuple(prompt[: end + 1]) for prompt in PROMPTS for end in range(len(prompt))}
    tokens, padding = sum(map(len, PROMPTS)), 1
    assert [rows[at] for at in (4, 5, 7)] == [len(starts) + padding, 4 * tokens + padding, 16]


def test_a_model_that_reads_its_whole_text_again_is_spared_nothing_from_then_on(monkeypatch):
    rope = {"rope_type": "longrope", "rope_theta": 1e4, "original_max_position_embeddings": 12}
    rope |= {"short_factor": [1.0] * 4, "long_factor": [3.0] * 4}
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 64}
    sizes |= {"num_hidden_layers": 3, "num_attention_heads": 4, "pad_token_id": 0}
    model = architecture("phi3", **sizes, original_max_position_embeddings=12, rope_parameters=rope)
    work = model.network, [[5, 9, *range(at, at + 7)] for at in (20, 30)], Intervention([])
    found = generate(*work, Decoding(8, [9]))
    monkeypatch.setattr("claimtest.engine.twins.WORTH_SPARING", 2)
    assert found.tolist() == generate(*work, Decoding(8, [9])).tolist()
