"""A stranger's card or checkpoint runs no code and opens no pickle."""

import json

import pytest
import torch
from safetensors.torch import load_file
from transformers import modeling_utils

from claimtest.engine.model import Model
from claimtest.errors import ModelError
from claimtest.models.runtime import Runtime
from claimtest.spec.card import Card
from planted import save_checkpoint, tiny_model

pytestmark = pytest.mark.usefixtures("no_network")

KERNEL = "kernels-community/flash-attn"
OTHER_CODE = [
    {"attn_implementation": KERNEL},
    {"attn_implementation": {"": KERNEL}},
    {"attn_implementation": "flash_attention_2"},
    {"experts_implementation": "deepgemm"},
    {"text_config": {"attn_implementation": KERNEL}},
    {"quantization_config": {"quant_method": "mxfp4"}},
]


@pytest.fixture(autouse=True)
def reached(monkeypatch):
    """Stands in for torch's unpickler and transformers' kernel loader, and notes their calls."""
    calls = []

    def note(what, *args, **kwargs):
        calls.append(str(what))
        raise RuntimeError("stopped by the test")

    monkeypatch.setattr(torch, "load", note)
    monkeypatch.setattr(modeling_utils, "lazy_import_flash_attention", note)
    return calls


@pytest.fixture
def folder(tmp_path):
    return save_checkpoint(tiny_model("tiny-llama"), tmp_path / "model")


def load(trusted=False, **card):
    runtime = Runtime(wanted_device="cpu", trust_remote_code=trusted)
    return Model("theirs", Card(**card), runtime).network


def architecture(**settings):
    return tiny_model("tiny-llama").card.architecture | settings


def configure(folder, **settings):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


@pytest.mark.parametrize("settings", OTHER_CODE)
def test_a_setting_that_loads_code_is_refused_in_a_card_and_a_checkpoint(settings, folder, reached):
    configure(folder, **settings)
    for card in ({"architecture": architecture(**settings)}, {"checkpoint": str(folder)}):
        with pytest.raises(ModelError, match="--trust-remote-code"):
            load(**card)
    assert not reached


def test_a_kernel_is_loaded_once_the_user_trusts_it(reached):
    with pytest.raises(ModelError, match="stopped by the test"):
        load(trusted=True, architecture=architecture(attn_implementation=KERNEL))
    assert reached == [KERNEL]


@pytest.mark.parametrize("key", ["_attn_implementation", "_attn_implementation_internal"])
def test_a_kernel_under_a_private_name_is_not_loaded(key, folder, reached):
    configure(folder, **{key: KERNEL})
    for card in ({"architecture": architecture(**{key: KERNEL})}, {"checkpoint": str(folder)}):
        assert load(**card).config._attn_implementation == "sdpa"
    assert not reached


def test_the_classes_that_a_configuration_names_are_not_imported(folder, tmp_path):
    (folder / "theirs.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "theirs.Config", "AutoModelForCausalLM": "theirs.Model"}
    configure(folder, auto_map=classes)
    card = architecture(auto_map=classes, _name_or_path=str(folder))
    for network in (load(checkpoint=str(folder)), load(architecture=card)):
        assert type(network.module).__name__ == "LlamaForCausalLM"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("named_in", ["index", "configuration"])
def test_a_pickle_that_a_checkpoint_names_is_not_opened(named_in, folder, reached):
    weights, pickled = load_file(folder / "model.safetensors"), "adapter_model.bin"
    torch.save(weights, folder / pickled)
    (folder / "model.safetensors").unlink()
    if named_in == "index":
        index = {"metadata": {}, "weight_map": dict.fromkeys(weights, pickled)}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    else:
        configure(folder, transformers_weights=pickled)
    with pytest.raises(ModelError, match="--trust-remote-code"):
        load(checkpoint=str(folder))
    assert not reached
    with pytest.raises(ModelError, match="stopped by the test"):
        load(trusted=True, checkpoint=str(folder))


@pytest.mark.parametrize(
    ("place", "settings"),
    [
        ("adapter", {"peft_type": "LORA", "megatron_config": {"a": 1}, "megatron_core": "theirs"}),
        ("adapter", {"peft_type": "XLORA"}),
        ("model", {"peft_type": "LORA"}),
    ],
)
def test_an_adapter_cannot_name_a_module_or_further_files(place, settings, folder, tmp_path):
    (adapter := tmp_path / place).mkdir(exist_ok=True)
    (adapter / "adapter_config.json").write_text(json.dumps(settings))
    with pytest.raises(ModelError, match="--trust-remote-code"):
        load(checkpoint=str(folder), adapter=str(adapter) if place == "adapter" else None)


def test_an_absurd_depth_is_refused_before_anything_is_built():
    with pytest.raises(ModelError, match="limit of 1,000 blocks"):
        load(architecture=architecture(num_hidden_layers=10**12))
