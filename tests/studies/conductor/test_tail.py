"""The geometry claims, on planted states."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA

from claimtest.data.corpora import StateOfTheUnion
from claimtest.data.source import Request
from claimtest.engine.model import Model
from claimtest.measures.base import Trial
from claimtest.measures.passages import passages
from claimtest.studies.conductor.tail import TailParams
from claimtest.studies.conductor.tail_ablation import tail_ablation
from planted import claim_verdict, measure, oracle, tiny_model

CORPUS = StateOfTheUnion().load(Request("smoke"))
WIDTH = 32


@dataclass(frozen=True, eq=False)
class Gaussian(Model):
    """Every token's state is noise with the given spread along each axis, about a large mean."""

    spread: Any = None
    sink: float = 0

    def content(self):
        return self.spread, self.sink

    def capture(self, prompts, read):
        shape = *np.shape(prompts), len(read.layers), WIDTH
        states = 50 + np.random.default_rng(0).standard_normal(shape) * self.spread
        states[:, 0, :, 0] += self.sink
        return np.vstack(states).astype(np.float32)


def gaussian(spread, sink=0):
    base = tiny_model()
    return Gaussian("gaussian", base.card, base.runtime, spread=np.asarray(spread), sink=sink)


def value(name, statistic, model, **params):
    return measure(name, model, CORPUS, **{"passages": 60} | params).statistics[statistic].value


def test_dark_matter_is_what_scikit_learn_leaves_unexplained():
    model = tiny_model().reading(CORPUS)
    tokens = torch.tensor(passages(Trial(model, CORPUS), 12, 24).tokens)
    states = oracle(model)(tokens, output_hidden_states=True).hidden_states[5][:, 1:].detach()
    expected = (
        1 - PCA(3, svd_solver="full").fit(states.flatten(0, 1)).explained_variance_ratio_.sum()
    )
    found = value("tail-energy", "dark_matter", model, passages=12, blocks=4)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("claim", ["conductor/tail-energy", "conductor/in-pretrained"])
@pytest.mark.parametrize(("top", "expected"), [(1.2, "supported"), (5, "refuted")])
def test_the_energy_claims_follow_the_planted_spectrum(claim, top, expected):
    model = gaussian([top] * 3 + [1] * (WIDTH - 3))
    assert claim_verdict(claim, model, CORPUS, passages=60) == expected


def test_a_long_first_state_counts_only_when_asked_for():
    model = gaussian(np.ones(WIDTH), sink=300)
    assert value("tail-energy", "dark_matter", model) > 0.85
    assert value("tail-energy", "dark_matter", model, first_position=True) < 0.02


def test_overlap_tells_a_structured_tail_from_noise_and_from_a_rotation():
    structured = gaussian([20] * 3 + [5] * 8 + [1] * (WIDTH - 11))
    assert value("tail-structure", "overlap", structured) > 0.98
    for model, rotated in [(structured, True), (gaussian(np.ones(WIDTH)), False)]:
        found = value("tail-structure", "overlap", model, rotated=rotated)
        assert found == pytest.approx(8 / WIDTH, abs=0.06)


@pytest.mark.parametrize("look", [4, 12])
def test_the_ablations_match_a_plain_forward_with_the_last_block_projected(look):
    """The axes come from all twelve passages, however few a look scores."""
    model = tiny_model().reading(CORPUS)
    tokens, module = torch.tensor(passages(Trial(model, CORPUS), 12, 24).tokens), oracle(model)

    trial = Trial(model, CORPUS, "smoke", passages=12)
    unscored = [row not in passages(trial, look, 24).prompts for row in tokens.tolist()]
    labels = tokens.index_fill(1, torch.tensor(1), -100)
    labels[torch.tensor(unscored)] = -100

    def loss(keep):
        def project(_module, _inputs, states):
            rows = states[:, 1:].flatten(0, 1).numpy(force=True)
            fitted = PCA(3, svd_solver="full").fit(rows)
            visible = fitted.inverse_transform(fitted.transform(rows))
            kept = {"intact": rows, "visible_only": visible}.get(
                keep, rows - visible + fitted.mean_
            )
            return torch.cat([states[:, :1], torch.tensor(kept).view(12, 23, -1)], dim=1)

        with module.transformer.h[-1].register_forward_hook(project):
            return module(tokens, labels=labels).loss.item()

    for keep in ("intact", "tail_only", "visible_only"):
        found = tail_ablation(trial, TailParams(passages=look)).statistics[f"loss_{keep}"]
        assert found.value == pytest.approx(loss(keep), abs=1e-4)
