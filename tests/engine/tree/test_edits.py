"""Resumed, packed edits equal a plain forward with hooks."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from claimtest.engine.requests import Edit, Intervention, Read
from claimtest.engine.tree.kept_passes import forget
from claimtest.errors import ModelError
from claimtest.models.hooks import on_input, on_output
from planted import architecture, oracle, tiny_model

PROMPTS = [[5, 6, 7, 8, 9, 10], [5, 6, 7, 3], [2, 4, 6]]
VECTORS = torch.tensor(np.random.default_rng(0).standard_normal((8, 32)), dtype=torch.float32)
SITES = ["block", "attention", "mlp", "heads"]
POSITIONS = st.sampled_from([-1, 0, 1, slice(None), slice(-2, None)])
PATHS = {
    "gpt2": ("transformer.h.{}", "attn", "attn.c_proj"),
    "gpt_neox": ("gpt_neox.layers.{}", "attention", "attention.dense"),
    "bloom": ("transformer.h.{}", "self_attention", "self_attention.dense"),
}

# Each takes the states, the case's vector and the block's input.
CHANGES = {
    "add": lambda states, vector, entering: states + vector,
    "replace": lambda states, vector, entering: vector.expand_as(states),
    "blend": lambda states, vector, entering: 0.6 * states + 0.4 * entering.tanh() + 0.1 * vector,
    "project": lambda states, vector, entering: (
        states
        - (states * vector).sum(-1, keepdim=True) * vector / (vector**2).sum(-1, keepdim=True)
    ),
}


def edit(block, kind="add", positions=-1, site="block"):
    def change(states, rows, entering):
        return CHANGES[kind](states, VECTORS[rows.case], entering)

    return Edit(block, change, positions, site)


@torch.no_grad()
def hooked_forward(model, prompt, case, edits, layers):
    """Block outputs (positions, layers, width), with torch's own hooks on the untouched model."""
    module, outputs, entering, hooks = oracle(model), {}, {}, []
    stem, attention, heads = PATHS.get(
        module.config.model_type, ("model.layers.{}", "self_attn", "self_attn.o_proj")
    )
    for block, kind, positions, site in edits:

        def apply(value, block=block, kind=kind, positions=positions):
            hidden = (value[0] if isinstance(value, tuple) else value).clone()
            chosen = 0, positions
            hidden[chosen] = CHANGES[kind](hidden[chosen], VECTORS[case], entering[block][chosen])
            return (hidden, *value[1:]) if isinstance(value, tuple) else hidden

        owner = module.get_submodule(stem.format(block))
        names = {"block": "", "attention": attention, "heads": heads}
        if module.config.model_type == "gemma2":  # It norms what joins the residual stream.
            names |= {"attention": "post_attention_layernorm", "mlp": "post_feedforward_layernorm"}
        part = owner.get_submodule(names.get(site, site))
        hooks.append(
            owner.register_forward_pre_hook(lambda _, x, b=block: entering.update({b: x[0]}))
        )
        if site == "heads":
            hooks.append(part.register_forward_pre_hook(lambda _, x, f=apply: f(x)))
        else:
            hooks.append(part.register_forward_hook(lambda _, x, y, f=apply: f(y)))
    for layer in layers:
        block = module.get_submodule(stem.format(layer))
        hooks.append(block.register_forward_hook(lambda _, x, y, b=layer: outputs.update({b: y})))
    module(torch.tensor([prompt]), use_cache=False)
    for hook in hooks:
        hook.remove()
    found = [y[0] if isinstance(y, tuple) else y for y in map(outputs.get, layers)]
    return torch.stack(found, dim=2)[0].numpy()


def assert_equals_hooks(model, prompts, cases, edits, read):
    intervention = Intervention([edit(*each) for each in edits], np.array(cases))
    (ours,) = model.intervene(prompts, [intervention], read)
    expected = [
        hooked_forward(model, prompts[prompt], case, edits, read.layers)[read.positions]
        for case, prompt in enumerate(cases)
    ]
    expected = np.concatenate([each.reshape(-1, len(read.layers), 32) for each in expected])
    np.testing.assert_allclose(ours, expected, rtol=2e-4, atol=2e-4)


@given(
    prompts=st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=9), min_size=3, max_size=3),
    cases=st.lists(st.integers(0, 2), min_size=1, max_size=4),
    edits=st.lists(
        st.tuples(
            st.integers(0, 7), st.sampled_from(list(CHANGES)), POSITIONS, st.sampled_from(SITES)
        ),
        max_size=3,
    ),
    read=st.builds(Read, st.lists(st.integers(0, 7), min_size=1, max_size=3), POSITIONS),
    budget=st.sampled_from([4, 1024]),
)
def test_any_edits_equal_a_plain_hooked_forward(tiny, prompts, cases, edits, read, budget):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiny.network, "budget", budget)
        assert_equals_hooks(tiny, prompts, cases, edits, read)
    assert tiny.network.mode == "tree"


@pytest.mark.parametrize("mode", ["tree", "padded", "single"])
@pytest.mark.parametrize("site", SITES)
def test_every_layout_and_site_edits_each_case_its_own_way(tiny, mode, site, monkeypatch):
    monkeypatch.setattr(tiny.network, "mode", mode)
    edits = [(3, "blend", slice(-2, None), site), (4, "add", -1, "block")]
    assert_equals_hooks(tiny, PROMPTS, [2, 0, 0, 1], edits, Read([1, 3, 7]))


def test_blocks_that_return_tuples_are_edited_in_every_row():
    bloom = architecture("bloom", hidden_size=32, n_layer=3, n_head=4)
    assert_equals_hooks(bloom, PROMPTS, [0, 1, 2], [(1, "add", -1, "block")], Read([1, 2]))


def test_a_site_leaves_out_the_residual_stream_that_bloom_adds_inside_it():
    bloom = architecture("bloom", hidden_size=32, n_layer=3, n_head=4)
    before, after = bloom.capture(PROMPTS, Read([0, 1])).swapaxes(0, 1)
    added = sum(bloom.capture(PROMPTS, Read([1], site=site))[:, 0] for site in ("attention", "mlp"))
    np.testing.assert_allclose(added, after - before, atol=1e-4)


def test_steered_less_clean_is_the_vector_before_and_after_hidden_states_were_asked_for(tiny):
    for _ in range(2):
        clean = tiny.capture(PROMPTS, Read([4]))
        (steered,) = tiny.intervene(PROMPTS, [Intervention([edit(4)])], Read([4]))
        np.testing.assert_allclose((steered - clean)[:, 0], VECTORS[:3], atol=1e-5)
        tiny.network.module(torch.tensor([[1, 2]]), output_hidden_states=True)


def test_interventions_a_b_a_give_equal_as_and_leave_the_clean_run_alone(tiny):
    read = Read(range(8), slice(None))
    a = Intervention([Edit(2, lambda states, rows, entering: entering.mul_(2), slice(1, None))])
    before = tiny.capture(PROMPTS, read)
    first, other, again = tiny.intervene(
        PROMPTS, [a, Intervention([edit(1, positions=0)]), a], read
    )
    np.testing.assert_array_equal(first, again)
    assert np.abs(first - other).max() > 0.1
    forget()
    np.testing.assert_array_equal(tiny.capture(PROMPTS, read), before)


def test_a_zero_vector_changes_nothing_and_a_random_one_changes_only_what_follows(tiny):
    def adding(scale):
        return Intervention([Edit(2, lambda states, *_: states + scale * VECTORS[0], 2)])

    same = Intervention([Edit(2, lambda states, *_: states, 2)])
    clean, zero, moved = tiny.intervene(
        PROMPTS[:1], [same, adding(0), adding(1)], Read([7], slice(None))
    )
    np.testing.assert_array_equal(zero, clean)
    np.testing.assert_array_equal(moved[:2], clean[:2])
    assert (np.abs(moved[2:] - clean[2:]).max(axis=(1, 2)) > 1e-3).all()


def test_last_token_cases_cost_one_row_each_and_skip_earlier_blocks():
    network, rows = tiny_model().network, {2: [], 3: []}
    cases = Intervention([edit(2)], np.array([0, 0, 1, 1, 2]))
    tiny_model().intervene(PROMPTS, [cases], Read([7]))  # The check against a plain forward.
    with (
        on_input(network.blocks[2].mlp, lambda hidden: rows[2].append(hidden.shape[1])),
        on_input(network.blocks[3].mlp, lambda hidden: rows[3].append(hidden.shape[1])),
    ):
        tiny_model().intervene(PROMPTS, [cases], Read([7]))
    assert rows == {2: [10], 3: [10, 5]}


def test_an_error_in_an_edit_leaves_the_model_and_other_peoples_hooks_as_they_were(tiny):
    def broken(*_):
        raise ZeroDivisionError

    def hooks():
        modules = tiny.network.module.modules()
        return [
            (len(m._forward_hooks), len(m._forward_pre_hooks), "forward" in vars(m))
            for m in modules
        ]

    tiny.intervene(PROMPTS, [Intervention([edit(5)])], Read([7]))  # The engine's own checks.
    with on_output(tiny.network.blocks[5], lambda hidden: None):
        before, attached = tiny.capture(PROMPTS, Read([7])), hooks()
        attention = tiny.network.config._attn_implementation
        with pytest.raises(ZeroDivisionError):
            tiny.intervene(PROMPTS, [Intervention([Edit(5, broken)])], Read([7]))
        assert hooks() == attached
    assert tiny.network.config._attn_implementation == attention
    forget()  # Or the states would come from a kept pass, and not from the model.
    np.testing.assert_array_equal(tiny.capture(PROMPTS, Read([7])), before)


@pytest.mark.parametrize(
    ("intervention", "message"),
    [
        (Intervention([edit(8)]), "block 8 is outside"),
        (Intervention([edit(1, positions=3)]), "position 3 is outside prompt 3"),
        (Intervention([edit(1)], np.array([3])), "a case names a prompt outside"),
    ],
)
def test_an_edit_that_cannot_land_is_an_error(intervention, message):
    with pytest.raises(ModelError, match=message):
        tiny_model().intervene(PROMPTS, [intervention], Read([7]))
