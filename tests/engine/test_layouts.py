"""An architecture is right or refused, and a slower layout is announced and recorded."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch

import claimtest
from checks.architectures import PROMPTS, outcome, stock_model
from checks.tiny_configs import tiny_settings
from claimtest.engine.requests import Edit, Intervention, Read
from claimtest.engine.tree import branches, passes
from claimtest.errors import ModelError
from planted import architecture, plain_forward, tiny_model
from small_claims import small_claim, write_errands

LONG_ROPE = {
    "original_max_position_embeddings": 10,
    "max_position_embeddings": 64,
    "rope_parameters": {
        "rope_type": "longrope",
        "short_factor": [1.0] * 4,
        "long_factor": [1.0, 1.1, 8.0, 40.0],
    },
}


def saved(model_type, folder, **changes):
    """The stock model, and a function that loads its checkpoint."""
    stock = stock_model(model_type, **tiny_settings(model_type) | changes)
    stock.save_pretrained(folder / "model")
    return stock, partial(claimtest.load_model, folder / "model", device="cpu")


@pytest.mark.parametrize(
    ("model_type", "changes", "expected"),
    [
        ("gemma2", {}, "tree|block, attention, mlp, heads"),
        ("olmo2", {}, "tree|block, attention, mlp, heads"),
        ("granite", {}, "tree|block, attention, mlp, heads"),
        ("falcon_h1", {}, "padded|block, heads"),
        ("qwen3_5_text", {}, "padded|block, attention, mlp, heads"),
        ("gemma4_text", {}, "padded|block, heads"),
        (
            "gemma4_text",
            {"hidden_size_per_layer_input": 0, "num_kv_shared_layers": 0, "enable_moe_block": True}
            | {"num_experts": 4, "top_k_experts": 2, "moe_intermediate_size": 16},
            "tree|block, attention, mlp, heads",
        ),
        ("phi3", LONG_ROPE, "single|block, attention, mlp, heads"),
    ],
    ids=[
        *("gemma2", "olmo2", "scaled", "hybrid", "linear_attention", "shared_keys"),
        *("experts", "half_precision"),
    ],
)
def test_the_engine_equals_the_stock_model(model_type, changes, expected, tmp_path):
    assert outcome(model_type, tiny_settings(model_type) | changes, tmp_path) == ("right", expected)


def test_a_model_in_half_precision_is_checked_in_float32(tmp_path):
    stock, load = saved("llama", tmp_path)
    for weight in stock.parameters():
        weight.copy_(weight.bfloat16())
    network = load(dtype="bfloat16").network
    expected = stock(torch.tensor([network.sample])).logits[0]
    torch.testing.assert_close(network.sample_logits, expected, atol=1e-5, rtol=0)
    assert {weight.dtype for weight in network.module.parameters()} == {torch.bfloat16}


def test_attention_plus_mlp_is_the_blocks_step(tiny):
    before, after = tiny.capture(PROMPTS, Read([2, 3])).swapaxes(0, 1)
    added = sum(tiny.capture(PROMPTS, Read([3], site=site))[:, 0] for site in ("attention", "mlp"))
    np.testing.assert_allclose(added, after - before, atol=1e-4)


def test_an_edit_of_a_scaled_sublayer_adds_just_what_it_is_given(tmp_path):
    model, push = saved("granite", tmp_path)[1](), np.arange(32.0)
    edit = Intervention([Edit(1, claimtest.add(push), site="mlp")])
    moved = model.intervene(PROMPTS, [edit], Read([1]))[0] - model.capture(PROMPTS, Read([1]))
    np.testing.assert_allclose(moved[:, 0], np.tile(push, (len(PROMPTS), 1)), atol=1e-4)


def test_a_block_with_a_third_term_has_no_attention_site(tmp_path):
    with pytest.raises(ModelError, match="add up to the block's step"):
        saved("falcon_h1", tmp_path)[1]().capture(PROMPTS, Read([1], site="attention"))


def test_several_residual_streams_are_refused(tmp_path):
    with pytest.raises(ModelError, match=r"takes \[1, 6, 4, 32\].*not one residual stream"):
        saved("deepseek_v4", tmp_path)[1]().capture(PROMPTS, Read([1]))


def test_a_model_that_sees_later_tokens_is_refused(tmp_path):
    load = saved("gemma3_text", tmp_path, use_bidirectional_attention=True)[1]
    with pytest.raises(ModelError, match="not causal"):
        load().capture(PROMPTS, Read([1]))


def test_an_early_branch_of_a_long_prompt_keeps_the_long_prompts_positions(tmp_path):
    stock, load = saved("phi3", tmp_path, **LONG_ROPE)
    seen, prompt = [], PROMPTS[1]
    with stock.model.layers[3].register_forward_hook(lambda *call: seen.append(call[-1])):
        stock(torch.tensor([prompt]))
    same = Intervention([Edit(0, lambda states, *_: states, 3)])
    (found,) = load().intervene([prompt], [same], Read([3], 5))
    np.testing.assert_allclose(found[0, 0], seen[0][0, 5], atol=1e-4)


def test_a_fall_back_is_announced_and_reaches_the_row_from_a_warm_store_too(new_workspace, capsys):
    write_errands(new_workspace)
    (new_workspace / "models").mkdir()
    card = "architecture: {model_type: bloom, hidden_size: 32, n_layer: 3, vocab_size: 601}"
    (new_workspace / "models/bloom.yaml").write_text(card)
    for announced in True, False:
        row = claimtest.run_claim(small_claim("logit-difference"), "bloom").row
        assert ("bloom runs in padded batches" in capsys.readouterr().err) == announced
        assert row.provenance.layout == "padded"
        assert any("padded batches" in note for note in row.notes)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory"),
        MemoryError(),
        OSError(12, "Cannot allocate memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("DefaultCPUAllocator: not enough memory: you tried to allocate 9 bytes."),
        RuntimeError("std::bad_alloc"),
        RuntimeError("Invalid buffer size: 20.00 GB"),
    ],
    ids=lambda error: repr(error)[:40],
)
def test_any_failed_allocation_shrinks_the_packs_for_good(error, monkeypatch):
    model, read_states, failures = (
        architecture(**tiny_model().card.architecture),
        passes.read_states,
        [],
    )
    edit = Intervention([Edit(2, lambda states, *_: states, slice(None))])
    expected = np.stack([plain_forward(model, prompt)[0][-1, 5] for prompt in PROMPTS])

    def cramped(network, layout, *args):
        if layout.ids.size > 24:
            failures.append(layout.ids.size)
            raise error
        return read_states(network, layout, *args)

    for module in passes, branches:
        monkeypatch.setattr(module, "read_states", cramped)
    for _ in range(2):
        failures.clear()
        (found,) = model.intervene(PROMPTS, [edit], Read([5]))
        np.testing.assert_allclose(found[:, 0], expected, atol=1e-4)
    assert (failures, model.network.mode, model.network.budget < 24) == ([], "tree", True)


SHORTCUTS = """
import torch, claimtest
def spy(states, *_):
    parts = torch.backends.cuda.matmul, torch.backends.mkldnn.matmul, torch.backends.cudnn.conv
    print(*(part.fp32_precision for part in parts), states.dtype, torch.is_autocast_enabled("cpu"))
    return states
model = claimtest.load_model("tiny-gpt2", device="cpu")
claimtest.logits(model, "a", edits=[claimtest.Edit(0, spy)])
torch.set_float32_matmul_precision("medium")
torch.backends.fp32_precision = "tf32"
with torch.autocast("cpu"):
    claimtest.logits(model, "a", edits=[claimtest.Edit(0, spy)])
"""


def test_reduced_precision_is_off_whatever_the_environment_or_a_notebook_says():
    asking = os.environ | {"TORCH_ALLOW_TF32_CUBLAS_OVERRIDE": "1"}
    said = subprocess.check_output([sys.executable, "-c", SHORTCUTS], env=asking, text=True)
    assert said.splitlines() == ["ieee ieee ieee torch.float32 False"] * 2
