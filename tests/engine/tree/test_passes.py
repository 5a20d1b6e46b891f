"""Every layout gives the states of the untouched model on one unpadded prompt."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from claimtest.engine.requests import Read
from claimtest.engine.tree import passes
from claimtest.errors import ModelError
from claimtest.models.hooks import on_input, on_output
from planted import architecture, plain_forward, tiny_model

# So few tokens that prompts share prefixes, repeat and contain each other. 0 is EOS and pad.
PROMPTS = st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=12), min_size=1, max_size=7)
MIXED = [[5], [5, 0, 7], [5, 0, 8, 9, 10, 11, 12, 13, 14], [20, 21, 22, 23], [5, 0, 8, 3, 3, 3]]
SMALL = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
LLAMA_LIKE = SMALL | {"intermediate_size": 48, "num_key_value_heads": 2}


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4)


def last_states(model, prompts):
    return np.stack([plain_forward(model, prompt)[0][-1] for prompt in prompts])


@given(prompts=PROMPTS, budget=st.sampled_from([3, 10, 1024]))
def test_a_tree_gives_every_state_of_a_plain_forward(tiny, prompts, budget):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiny.network, "budget", budget)
        ours = tiny.capture(prompts, Read(range(7), positions=slice(None)))
    close(ours, np.concatenate([plain_forward(tiny, prompt)[0][:, :7] for prompt in prompts]))
    assert tiny.network.mode == "tree"


@pytest.mark.parametrize("mode", ["tree", "padded", "single"])
@pytest.mark.parametrize("order", [1, -1])
def test_lengths_1_3_and_9_read_their_own_last_token(tiny, mode, order, monkeypatch):
    monkeypatch.setattr(tiny.network, "mode", mode)
    prompts = MIXED[:3][::order]
    close(tiny.capture(prompts, Read(range(7))), last_states(tiny, prompts)[:, :7])
    assert tiny.network.mode == mode


def test_prompts_longer_than_a_tile_and_a_window_match(tiny):
    rng = np.random.default_rng(0)
    stem = rng.integers(1024, size=70).tolist()
    prompts = [stem[:cut] + rng.integers(1024, size=45).tolist() for cut in (0, 30, 70, 70)]
    close(tiny.states(prompts, normed_last=True), last_states(tiny, prompts))
    assert tiny.network.mode == "tree"


def test_the_last_state_is_normed_only_on_request(tiny):
    raw, normed = tiny.states(MIXED), tiny.states(MIXED, normed_last=True)
    close(normed, last_states(tiny, MIXED))
    np.testing.assert_array_equal(raw[:, :-1], normed[:, :-1])
    assert np.abs(raw[:, -1] - normed[:, -1]).max() > 0.1


def test_reading_the_last_block_out_gives_the_models_logits(tiny):
    states = torch.tensor(tiny.states(MIXED)[:, -1])
    logits = np.stack([plain_forward(tiny, prompt)[1][-1] for prompt in MIXED])
    close(tiny.network.logits(states), logits)
    close(tiny.network.logits(states, [9, 4]), logits[:, [9, 4]])


def test_each_state_is_normed_by_its_own_scale(tiny):
    states = torch.randn(3, 32, generator=torch.Generator().manual_seed(0))
    close(tiny.network.logits(10 * states), tiny.network.logits(states))


def test_the_tiny_gemmas_caps_and_window_change_its_output():
    gemma = tiny_model("tiny-gemma")
    expected = plain_forward(gemma, MIXED[2])[1]
    for change in (
        {"attn_logit_softcapping": None},
        {"final_logit_softcapping": None},
        {"sliding_window": 64},
    ):
        other = architecture(**gemma.card.architecture | change)
        assert np.abs(plain_forward(other, MIXED[2])[1] - expected).max() > 0.05


def test_a_later_token_leaves_earlier_states_alone(tiny):
    a, b = (tiny.capture([[4, 5, 6, end], [9, 9]], Read([7], slice(2))) for end in (7, 8))
    np.testing.assert_array_equal(a, b)


def test_two_runs_are_bit_equal_and_change_no_weight(tiny):
    before = {name: weight.clone() for name, weight in tiny.network.module.state_dict().items()}
    np.testing.assert_array_equal(*(tiny.capture(MIXED, Read(range(8))) for _ in range(2)))
    after = tiny.network.module.state_dict()
    assert all(torch.equal(weight, after[name]) for name, weight in before.items())


def test_neither_the_head_nor_a_later_block_runs(tiny):
    network, ran = tiny.network, []
    with on_input(network.blocks[3], ran.append), on_input(network.head, ran.append):
        ours = tiny.capture(MIXED, Read([2, 0]))
    assert not ran
    close(ours, last_states(tiny, MIXED)[:, [2, 0]])


def test_a_shared_prefix_is_computed_once(tiny):
    rows = []
    with on_input(tiny.network.blocks[0], lambda hidden: rows.append(hidden.shape[1])):
        tiny.capture([[1, 2, 3, 4], [1, 2, 3, 5], [1, 2]], Read([1]))
    assert rows[0] == 5


@pytest.mark.parametrize(
    ("model_type", "config", "mode"),
    [
        ("qwen3", LLAMA_LIKE | {"head_dim": 8}, "tree"),
        ("mistral", LLAMA_LIKE | {"sliding_window": 3}, "tree"),
        ("gemma3_text", LLAMA_LIKE | {"head_dim": 8, "sliding_window": 3}, "tree"),
        ("opt", SMALL | {"ffn_dim": 48, "word_embed_proj_dim": 32}, "tree"),
        ("bloom", SMALL, "padded"),
        ("mpt", SMALL, "padded"),
        ("mamba", {"hidden_size": 32, "num_hidden_layers": 3}, "padded"),
        ("lfm2", LLAMA_LIKE | {"full_attn_idxs": [1]}, "padded"),
        (
            "gpt_neo",
            {"hidden_size": 32, "num_layers": 2, "num_heads": 4, "window_size": 3}
            | {"attention_types": [[["global", "local"], 1]]},
            "padded",
        ),
    ],
)
def test_other_families_get_the_fastest_layout_that_is_right(model_type, config, mode):
    model = architecture(model_type, **config)
    states = torch.tensor(model.capture(MIXED, Read([model.shape.depth - 1]))[:, 0])
    close(model.network.logits(states), [plain_forward(model, prompt)[1][-1] for prompt in MIXED])
    assert model.network.mode == mode


def test_a_model_that_goes_wrong_only_beside_a_long_prompt_is_caught():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [5.0] * 4}
    limits = {"original_max_position_embeddings": 8, "max_position_embeddings": 64}
    model = architecture("phi3", **LLAMA_LIKE, **limits, rope_parameters=rope, pad_token_id=0)
    short = [MIXED[1], MIXED[3], MIXED[4]]
    close(model.states(short, normed_last=True), last_states(model, short))
    assert model.network.mode == "tree"
    mixed = [*(prompt[::-1] for prompt in short), MIXED[2]]  # Not those that are now stored.
    close(model.states(mixed, normed_last=True), last_states(model, mixed))
    assert model.network.mode == "single"


def test_running_out_of_memory_shrinks_the_pack_and_goes_on(monkeypatch):
    model, read_states, sizes = (
        architecture(**tiny_model().card.architecture),
        passes.read_states,
        [],
    )

    def cramped(network, layout, *args):
        sizes.append(layout.ids.size)
        if layout.ids.size > 9:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return read_states(network, layout, *args)

    monkeypatch.setattr(passes, "read_states", cramped)
    close(model.capture(MIXED, Read(range(7))), last_states(model, MIXED)[:, :7])
    assert max(sizes) > 9
    assert (model.network.mode, model.network.dtype) == ("tree", torch.float32)
    with pytest.raises(ModelError, match="out of memory on a single prompt"):
        model.capture([[1] * 10], Read([0]))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_state_that_is_not_finite_is_an_error(value):
    model = architecture(**tiny_model().card.architecture)
    with (
        on_output(model.network.blocks[2], lambda hidden: hidden + value),
        pytest.raises(ModelError, match="NaN or infinity"),
    ):
        model.capture(MIXED, Read([5]))


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (Read([8]), r"block 8 is outside 0\.\.7"),
        (Read([-9]), r"do not run upward within 0\.\.7"),
        (Read([0], positions=2), "position 2 is outside prompt 1, which has 1 tokens"),
        (Read([0], positions=slice(1, None)), "name no token of prompt 1"),
    ],
)
def test_a_layer_or_position_out_of_range_is_an_error(read, message):
    with pytest.raises(ModelError, match=message):
        tiny_model().capture(MIXED, read)
    assert tiny_model().network.mode == "tree"
