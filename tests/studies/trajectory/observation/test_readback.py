import numpy as np
import pytest
import torch
from scipy.stats import entropy

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import ModelError
from claimtest.measures.base import Trial
from claimtest.models.runtime import Runtime
from claimtest.spec.card import Card
from claimtest.store import Store
from claimtest.studies.trajectory.observation.readback import (
    ReadbackParams,
    overlap,
    readback,
    vocabulary_ranks,
)

ARCHITECTURE = {
    "model_type": "llama",
    "num_hidden_layers": 3,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "vocab_size": 400,
}
PARAMS = ReadbackParams(top_k=60)


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    data = Table.of("test", [{"prompt": text} for text in ("a red fox", "the old mill", "rain")])
    runtime = Runtime(Store(tmp_path_factory.mktemp("store")), "cpu")
    return Trial(Model("small", Card(architecture=ARCHITECTURE), runtime).reading(data), data)


def own_logits(trial, row):
    ids = torch.tensor([trial.model.encode(trial.data)[row]])
    return trial.model.network.module(ids).logits[0, -1].numpy()


@pytest.mark.parametrize("centre", ["unit-rows", "raw-rows"])
def test_the_last_layer_reads_back_the_models_own_best_tokens(trial, centre):
    found, logits = (
        readback(trial, ReadbackParams(top_k=60, centre=centre))[1, -1],
        own_logits(trial, 1),
    )
    ids = np.sort(logits.argsort()[-60:])
    rows = trial.model.head_rows(ids)
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    total = (units if centre == "unit-rows" else rows).sum(axis=0)
    assert found.ids.tolist() == ids.tolist()
    assert found.centre == pytest.approx(total / np.linalg.norm(total), abs=1e-5)
    assert found.spread == pytest.approx(np.mean(1 - units @ found.centre), abs=1e-5)
    assert found.entropy == pytest.approx(entropy(np.exp(logits[ids]), base=60), abs=1e-5)


def test_overlaps_are_those_of_the_sets_and_of_the_dense_weights(trial):
    found = readback(trial, PARAMS)
    a, b = found[0, 1], found[0, 2]
    dense = np.zeros((2, 400))
    dense[0, a.ids], dense[1, b.ids] = a.weights, b.weights
    plain, weighted = overlap(found[:, :-1], found[:, 1:])
    assert 0 < plain[0, 1] == len({*a.ids} & {*b.ids}) / len({*a.ids} | {*b.ids}) < 1
    assert weighted[0, 1] == pytest.approx(dense.min(axis=0).sum() / dense.max(axis=0).sum())
    assert np.array(overlap(found, found)) == pytest.approx(1, abs=1e-6)


def test_centring_reads_back_what_sets_a_prompt_apart(trial):
    logits = np.array([own_logits(trial, row) for row in range(3)])
    expected = np.sort((logits[2] - logits.mean(axis=0)).argsort()[-60:])
    assert readback(trial, PARAMS, centred=True).ids[2, -1].tolist() == expected.tolist()


def test_ranks_at_the_last_layer_are_those_of_the_models_output(trial):
    tokens = np.array([own_logits(trial, row).argsort()[[-1, -5]] for row in range(3)])
    assert (vocabulary_ranks(trial, PARAMS, tokens)[:, -1] == [0, 4]).all()


def test_claims_with_other_seeds_share_one_stored_readback(trial):
    readback(trial, PARAMS)
    entries = set(trial.model.runtime.store.folder.glob("*.safetensors"))
    readback(Trial(trial.model, trial.data, seed=5, draw=2), PARAMS)
    assert set(trial.model.runtime.store.folder.glob("*.safetensors")) == entries


def test_more_rows_than_the_vocabulary_has_are_refused(trial):
    with pytest.raises(ModelError, match="top_k is 5000, but small has only 400"):
        readback(trial, ReadbackParams(top_k=5000))
