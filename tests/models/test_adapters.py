"""A model with an adapter equals what PEFT itself computes, or is refused."""

import numpy as np
import peft
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM

from checks.architectures import PROMPTS, stock_model
from checks.tiny_configs import tiny_settings
from claimtest.engine.model import Model
from claimtest.engine.requests import Read
from claimtest.errors import ModelError
from claimtest.models.runtime import Runtime
from claimtest.spec.card import Card

QUERIES = {"target_modules": ["q_proj"]}


@pytest.fixture
def tune(tmp_path):
    """Saves a base with tied embeddings and an adapter of it, whose weights have all moved."""

    def tune(config, size=0.1):
        base = stock_model("llama", **tiny_settings("llama") | {"tie_word_embeddings": True})
        base.save_pretrained(tmp_path / "base")
        tuned = peft.get_peft_model(base, config)
        for weight in filter(lambda each: each.requires_grad, tuned.parameters()):
            weight.data += size * torch.randn_like(weight)
        tuned.save_pretrained(tmp_path / "adapter", save_embedding_layers=False)

    return tune


def ours(folder, dtype="float32"):
    card = Card(checkpoint=str(folder / "base"), adapter=str(folder / "adapter"))
    model = Model("tuned", card, Runtime(wanted_device="cpu", dtype=dtype))
    read = Read([3], reduce=lambda states, _: model.network.logits(states[:, 0]))
    return model.capture(PROMPTS, read)


@torch.no_grad()
def theirs(folder, dtype="float32"):
    base = AutoModelForCausalLM.from_pretrained(folder / "base", dtype=dtype)
    tuned = peft.PeftModel.from_pretrained(base, folder / "adapter").eval()
    return np.array([tuned(torch.tensor([prompt])).logits[0, -1].float() for prompt in PROMPTS])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "config",
    [
        peft.LoraConfig(**QUERIES),
        peft.LoraConfig(**QUERIES, use_dora=True, use_rslora=True),
        peft.LoraConfig(target_modules=["lm_head"]),
        peft.LoraConfig(target_modules=["embed_tokens"]),
        peft.LoraConfig(**QUERIES, modules_to_save=["lm_head"]),
        peft.LoHaConfig(**QUERIES),
        peft.IA3Config(target_modules=["v_proj", "down_proj"], feedforward_modules=["down_proj"]),
    ],
    ids=["lora", "dora", "tied head", "tied embedding", "saved head", "loha", "ia3"],
)
def test_an_adapter_gives_pefts_own_logits(tune, config, tmp_path):
    tune(config)
    np.testing.assert_allclose(ours(tmp_path), theirs(tmp_path), atol=2e-4)


def test_in_half_precision_a_small_change_is_not_rounded_away(tune, tmp_path):
    tune(peft.LoraConfig(**QUERIES), size=0.003)
    card = Card(checkpoint=str(tmp_path / "base"), adapter=str(tmp_path / "adapter"))
    model = Model("tuned", card, Runtime(wanted_device="cpu", dtype="bfloat16"))
    with torch.no_grad():
        found = [model.network.forward(input_ids=[prompt])[0, -1].float() for prompt in PROMPTS]
    np.testing.assert_array_equal(found, theirs(tmp_path, "bfloat16"))


@pytest.mark.parametrize(
    ("rename", "cause"),
    [
        (lambda name: name.replace(".layers", ".language_model.layers"), "have no place"),
        (lambda name: None if "layers.2" in name else name, "are missing"),
    ],
)
def test_an_adapter_whose_weights_do_not_all_land_is_refused(tune, rename, cause, tmp_path):
    tune(peft.LoraConfig(**QUERIES))
    file = tmp_path / "adapter/adapter_model.safetensors"
    save_file({rename(name): w for name, w in load_file(file).items() if rename(name)}, file)
    with pytest.raises(ModelError, match=cause):
        ours(tmp_path)


def test_an_adapter_that_acts_only_after_certain_tokens_is_refused(tune, tmp_path):
    tune(peft.LoraConfig(**QUERIES, alora_invocation_tokens=[6], task_type="CAUSAL_LM"))
    with pytest.raises(ModelError, match="only after certain tokens"):
        ours(tmp_path, "bfloat16")
