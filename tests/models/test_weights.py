"""Loading, identifying and refusing checkpoints."""

import json
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
import torch
from huggingface_hub.errors import GatedRepoError
from safetensors.torch import load_file, save_file

from claimtest.digests import digest
from claimtest.engine.model import Model
from claimtest.engine.requests import Read
from claimtest.errors import ModelError
from claimtest.models import loading
from claimtest.models.network import Network
from claimtest.models.random_weights import roughened, untrained
from claimtest.models.runtime import Runtime
from claimtest.spec.card import Card
from planted import plain_forward, save_checkpoint, tiny_model

PROMPT = [5, 6, 7, 8, 9, 10, 11]


def checkpoint(name, **card):
    return Model("mine", Card(checkpoint=str(name), **card), Runtime(wanted_device="cpu"))


@pytest.fixture
def folder(tmp_path):
    return save_checkpoint(tiny_model("tiny-pythia"), tmp_path / "model")


def test_a_saved_model_loads_and_matches_the_oracle(tiny, tmp_path):
    model = checkpoint(save_checkpoint(tiny, tmp_path))
    expected = plain_forward(tiny, PROMPT)[0][-1]
    np.testing.assert_allclose(model.states([PROMPT], normed_last=True)[0], expected, atol=1e-4)


def test_a_half_precision_checkpoint_loads_in_float32(tmp_path):
    roughened(tiny_model().weights.config(), 0).bfloat16().save_pretrained(tmp_path)
    assert checkpoint(tmp_path).network.dtype == torch.float32


def test_an_adapter_is_merged_in(folder, tmp_path):
    from peft import LoraConfig, get_peft_model

    base = roughened(tiny_model("tiny-pythia").weights.config(), 0)
    tuned = get_peft_model(base, LoraConfig(target_modules=["dense"], init_lora_weights=False))
    tuned.save_pretrained(tmp_path / "adapter")
    network = (model := checkpoint(folder, adapter=str(tmp_path / "adapter"))).network
    ours = network.logits(torch.tensor(model.states([PROMPT])[:, -1]))
    torch.testing.assert_close(
        ours, tuned.eval()(torch.tensor([PROMPT])).logits[:, -1], atol=1e-4, rtol=0
    )
    assert np.abs(model.states([PROMPT]) - checkpoint(folder).states([PROMPT])).max() > 0.01


def test_missing_weights_are_an_error(folder):
    weights = load_file(folder / "model.safetensors")
    del weights[next(name for name in weights if "layers.3.mlp" in name)]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(ModelError, match="lacks 1 of the model's weights"):
        checkpoint(folder).capture([PROMPT], Read([0]))


def test_pickled_weights_are_not_opened(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="safetensors"):
        checkpoint(folder).capture([PROMPT], Read([0]))


def test_a_checkpoints_own_code_is_not_run(folder, tmp_path):
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="custom code"):
        checkpoint(folder).layers("all")
    assert not (tmp_path / "ran").exists()


def test_a_folder_without_a_tokenizer_says_so(folder):
    for file in folder.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(ModelError, match="tokenizer"):
        checkpoint(folder).single_tokens(["Red"])


def test_a_missing_final_norm_is_an_error():
    module = roughened(tiny_model().weights.config(), 0)
    del module.transformer.ln_f
    with pytest.raises(ModelError, match="no final norm"):
        Network(module)


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (GatedRepoError.__new__(GatedRepoError), "accept its licence"),
        (OSError("offline"), "offline"),
    ],
)
def test_a_checkpoint_that_cannot_be_fetched_is_tried_once(monkeypatch, error, advice):
    attempts = []

    def refuse(name, **options):
        attempts.append(name)
        raise error

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    model = checkpoint("someone/something")
    for again in (model, replace(model)):
        with pytest.raises(ModelError, match=advice):
            again.layers("all")
    assert attempts == ["someone/something"]


def test_a_model_too_large_for_memory_is_refused_before_it_loads(folder, monkeypatch):
    monkeypatch.setattr(loading, "bytes_free", lambda device: 1000)
    monkeypatch.setattr(loading, "load_weights", None)
    with pytest.raises(ModelError, match=r"mine needs .* GB in float32.*--dtype=bfloat16"):
        checkpoint(folder).capture([PROMPT], Read([0]))


def test_a_device_that_is_not_here_is_an_error():
    with pytest.raises(ModelError, match='no device "cuda:99"'):
        replace(tiny_model(), runtime=Runtime(wanted_device="cuda:99")).layers("all")


def test_untrained_weights_keep_the_architectures_scales_and_ignore_torchs_generator(monkeypatch):
    config = tiny_model().weights.config()
    first = untrained(config, 3)
    monkeypatch.setattr(torch, "default_generator", torch.Generator())
    torch.manual_seed(99)
    assert all(map(torch.equal, first.parameters(), untrained(config, 3).parameters()))
    assert not torch.equal(first.lm_head.weight, untrained(config, 4).lm_head.weight)
    assert first.lm_head.weight is first.transformer.wte.weight
    mlp = first.transformer.h[0].mlp
    # GPT-2 draws at 0.02, and its output projections at 0.02 / sqrt(2 * blocks).
    assert mlp.c_fc.weight.std().item() == pytest.approx(0.02, rel=0.1)
    assert mlp.c_proj.weight.std().item() == pytest.approx(0.005, rel=0.1)


def test_the_key_changes_with_each_thing_that_changes_a_result(folder):
    base = tiny_model()
    on_gpu, newer = Runtime(), Runtime(wanted_device="cpu")
    vars(on_gpu)["device"] = "cuda"
    vars(newer)["versions"] = base.runtime.versions | {"torch": "99"}
    wider = base.card.architecture | {"n_inner": 8}
    variants = [
        base,
        base.untrained(0),
        base.untrained(1),
        replace(base, words=(" Red",)),
        *(replace(base, runtime=each) for each in (on_gpu, newer, Runtime(dtype="bfloat16"))),
        *(
            replace(base, card=base.card.model_copy(update=change))
            for change in ({"seed": 1}, {"bos": True}, {"architecture": wider})
        ),
        checkpoint(folder),
    ]
    keys = {digest(model) for model in variants}
    roughened(tiny_model("tiny-pythia").weights.config(), 1).save_pretrained(folder)
    assert len(keys | {digest(checkpoint(folder))}) == len(variants) + 1
    assert digest(replace(base, name="renamed")) == digest(base)


def doubled(model, number, *, plus=0):
    return 2 * number + plus


def test_work_is_remembered_under_its_arguments():
    remember = tiny_model().remember
    assert [remember(doubled, 1), remember(doubled, 2), remember(doubled, 2, plus=1)] == [2, 4, 5]


def test_a_closure_cannot_be_remembered():
    hidden = 1
    with pytest.raises(TypeError, match="closure"):
        tiny_model().remember(lambda model: hidden)
