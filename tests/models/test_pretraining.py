from pathlib import Path

import numpy as np
import pytest

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import DataError
from claimtest.models import pretraining, resuming
from claimtest.models.runtime import Runtime
from claimtest.run.claimfile import read_claim
from claimtest.run.runner import jobs
from claimtest.run.workspace import SHIPPED, Workspace
from claimtest.spec.card import Training
from claimtest.store import Store

WORKSPACE = Workspace(SHIPPED)
NAMED = WORKSPACE.cards["char-gpt"]
SMALL = {"num_hidden_layers": 1, "hidden_size": 32, "max_position_embeddings": 16}


def corpus(texts):
    return Table.of("text", [{"prompt": text, "group": row} for row, text in enumerate(texts)])


CYCLE = corpus(["abcdefg " * 20] * 8)


def character_model(store: Path, table, **plan):
    plan = {"batch": 4, "rate": 0.01, "check_every": 10, "checks": 4} | plan
    card = NAMED.card.model_copy(
        update={"training": {"quick": Training(architecture=SMALL, **plan)}}
    )
    return Model("characters", card, Runtime(Store(store), "cpu")).reading(table)


def test_the_full_model_has_the_reports_25_5_million_parameters(tmp_path):
    import torch
    from transformers import AutoModelForCausalLM

    model = Model("full", NAMED.card.model_copy(update={"scale": "full"}), Runtime(Store(tmp_path)))
    with torch.device("meta"):
        module = AutoModelForCausalLM.from_config(model.weights.config())
    assert round(module.num_parameters() / 1e6, 1) == 25.5


def test_it_learns_its_corpus_once_and_is_then_read_from_the_store(tmp_path, monkeypatch):
    import torch

    character_model(tmp_path, CYCLE).weights.trained()
    monkeypatch.setattr(pretraining, "_loss", None)
    model = character_model(tmp_path, CYCLE)
    logits = model.network.module(torch.tensor(model.tokenizer(["abcdefg"])["input_ids"])).logits
    assert model.tokenizer.decode(logits[0].argmax(-1)) == "bcdefg "
    assert model.weights.digest != character_model(tmp_path, corpus(["other"])).weights.digest


def test_on_noise_it_overfits_stops_and_keeps_the_best_weights(tmp_path):
    rng = np.random.default_rng(0)
    noise = corpus("".join(rng.choice(list("abcdefgh"), 24)) for _ in range(8))
    long = character_model(tmp_path, noise, checks=50).weights.trained()
    best = int(long["curve"][:, 2].argmin()) + 1
    assert len(long["curve"]) == best + pretraining.PATIENCE
    short = character_model(tmp_path, noise, checks=best).weights.trained()
    np.testing.assert_equal(long["weights"], short["weights"])


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    whole = character_model(tmp_path / "whole", CYCLE).weights.trained()
    loss, calls = pretraining._loss, []

    def dying(*args):
        calls.append(None)
        if len(calls) == 40:
            raise KeyboardInterrupt
        return loss(*args)

    monkeypatch.setattr(resuming, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(pretraining, "_loss", dying)
    with pytest.raises(KeyboardInterrupt):
        character_model(tmp_path, CYCLE).weights.trained()
    np.testing.assert_equal(character_model(tmp_path, CYCLE).weights.trained(), whole)
    assert len(calls) == 40 + 2 * (10 + pretraining.HELD_OUT_BATCHES)
    assert len(list(tmp_path.glob("*.safetensors"))) == 1


def test_a_corpus_with_more_characters_than_ids_is_refused(tmp_path):
    with pytest.raises(DataError, match="raise vocab_size"):
        character_model(tmp_path, corpus(["".join(map(chr, range(300, 500)))])).weights.tokenizer()


def test_the_card_takes_no_claims_from_other_folders():
    file = read_claim(SHIPPED / "claims/trajectory/chord-alignment.yaml", WORKSPACE)
    assert jobs(file, WORKSPACE.cards["gpt2"])
    assert not jobs(file, NAMED)
