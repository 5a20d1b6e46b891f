from dataclasses import replace

import numpy as np
import pytest
import torch
from pydantic import ValidationError

from claimtest.data.corpora import StateOfTheUnion
from claimtest.data.source import Request
from claimtest.measures.base import MEASURES, Trial
from claimtest.models import resuming
from claimtest.models.runtime import Runtime
from claimtest.store import Store
from claimtest.studies.conductor.absorption import retention
from claimtest.studies.conductor.engine import phases, tuning
from claimtest.studies.conductor.long_run import repetition
from claimtest.studies.conductor.params import ScaffoldParams
from claimtest.studies.conductor.runs import highest, runs_of
from claimtest.studies.conductor.style_shift import domain_classifier
from claimtest.studies.conductor.vector_alignment import alignments
from planted import tiny_model

CORPUS = StateOfTheUnion().load(Request("smoke"))


def trial_in(store):
    model = replace(tiny_model(), runtime=Runtime(Store(store), "cpu"))
    return Trial(model.reading(CORPUS), CORPUS, "smoke")


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    return trial_in(tmp_path_factory.mktemp("runs"))


def run(trial, seed=0, **params):
    return runs_of(trial, ScaffoldParams(size="smoke", **params))[seed]


def test_an_experiment_sets_the_reports_defaults_and_a_claim_can_change_them():
    first, long = ScaffoldParams(experiment=1), ScaffoldParams(experiment="4-long", rate_b=0.5)
    assert (first.scaffold_at, first.percentile, first.epochs_a, first.rate_a) == (0, 75, 30, 1e-4)
    assert (long.epochs_a, long.epochs_b, long.check_every, long.rate_b) == (10, 70, 5, 0.5)
    with pytest.raises(ValidationError, match="experiment"):
        ScaffoldParams(experiment=[5])


def test_arms_see_the_same_batches_and_as_many_positions_but_seeds_differ(trial):
    arms = [{}, {"scaffold": "none"}, {"positions": "low-entropy"}, {"positions": "random"}]
    high, *others = (run(trial, **arm).plan("B", 3, 1) for arm in arms)
    for other in others:
        np.testing.assert_equal([other.tokens, other.orders], [high.tokens, high.orders])
        assert other.mask.sum() == high.mask.sum() == 9
    entropy = phases.entropies(trial.model, high.tokens)
    assert entropy[high.mask].min() >= entropy[~high.mask].max()
    assert entropy[others[1].mask].max() <= entropy[~others[1].mask].min()
    assert not np.array_equal(run(trial, seed=1).tokens, high.tokens)


def test_ties_do_not_change_the_size_of_a_mask():
    assert highest(np.zeros((4, 10)), 75).sum() == 10


def test_a_random_scaffold_has_the_learned_norms_and_other_directions(trial):
    learned, drawn = (run(trial, scaffold=arm).vectors.values for arm in ("learned", "random"))
    np.testing.assert_allclose(np.linalg.norm(drawn, axis=1), np.linalg.norm(learned, axis=1))
    assert not np.allclose(drawn, learned, atol=1e-2)


def test_phase_a_leaves_dark_matter_alone_at_the_first_block_only(trial):
    found = run(trial)
    first, second = np.abs(found.after_a["dark_matter"] - found.base["dark_matter"])
    assert first < 1e-6 < second


def test_one_stored_run_serves_every_measure_that_reads_it(trial, monkeypatch):
    params = ScaffoldParams(size="smoke")
    MEASURES["absorption"].function(trial, params)
    monkeypatch.setattr(tuning, "_descend", None)
    for name in ("weight-change", "vector-roles", "vector-alignment"):
        assert MEASURES[name].function(trial, params).figures


def test_steps_counts_the_optimisers_own(tmp_path, monkeypatch):
    step, taken = torch.optim.Adam.step, []
    monkeypatch.setattr(torch.optim.Adam, "step", lambda adam: taken.append(step(adam)))
    params = ScaffoldParams(size="smoke", passages=5, batch=2, epochs_a=2, seeds=1)
    found = MEASURES["vector-alignment"].function(trial_in(tmp_path), params)
    assert found.statistics["steps"].value == len(taken) == 6


@pytest.mark.parametrize(("fatal", "left"), [(3, 4), (6, 1)], ids=["phase A", "phase B"])
def test_a_killed_run_resumes_to_the_same_result(trial, tmp_path, monkeypatch, fatal, left):
    params = {"epochs_a": 3, "epochs_b": 3, "check_every": 1}
    whole = run(trial, **params).tuned
    descend, epochs = tuning._descend, []

    def dying(*args):
        epochs.append(descend(*args))
        if len(epochs) == fatal:
            raise KeyboardInterrupt
        return epochs[-1]

    monkeypatch.setattr(resuming, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(tuning, "_descend", dying)
    with pytest.raises(KeyboardInterrupt):
        _ = run(trial_in(tmp_path), **params).tuned
    np.testing.assert_equal(run(trial_in(tmp_path), **params).tuned, whole)
    assert len(epochs) == fatal + left
    weights = sum(weight.nbytes for weight in trial.model.network.module.parameters())
    assert sum(file.stat().st_size for file in tmp_path.glob("*.safetensors")) < weights / 10


def test_a_block_is_compared_with_the_last_vector_added_by_then(trial):
    axes = np.stack([np.eye(32)] * 3)
    found = alignments(
        run(trial, blocks="4..6", scaffold_at=[0, 5]), -np.eye(32)[None, [2, 9]], axes
    )
    np.testing.assert_allclose(found[0], np.eye(32)[[2, 9, 9]])


def test_retention_is_the_reports_and_undefined_when_phase_b_changes_nothing():
    base = np.array([0.8769, 0.9038]) + np.array([[-1e-4], [0], [1e-4]])
    with_vectors, without = [0.8986, 0.9201] - base, [0.8986, 0.9216] - base
    assert retention(with_vectors, without).value == pytest.approx(108.9, abs=0.5)
    assert "not clearly different" in retention(with_vectors * [[1], [-1], [1]], without).undefined


def test_repetition_counts_the_4_grams_seen_before():
    assert repetition(np.arange(13)[None]) == 0
    assert repetition(np.arange(13)[None] % 2) == pytest.approx(0.8)


def test_the_classifier_scores_unseen_text_of_the_corpus_above_other_text():
    texts = [text[500:700] for text in CORPUS["prompt"]]
    backward = [text[::-1] for text in texts]
    score = domain_classifier(texts[:20], backward[:20])
    assert score(texts[20:]).min() > score(backward[20:]).max()


def test_a_random_vector_of_width_512_leans_to_the_tail_a_little_over_half_the_time(trial):
    vectors = np.random.default_rng(0).standard_normal((5000, 1, 512))
    found = alignments(run(trial, blocks=5), vectors, np.eye(512)[None])[:, 0]
    assert found[:, 3:].mean() == pytest.approx(0.035, abs=0.0005)
    assert (found[:, 3:].mean(1) > found[:, :3].mean(1)).mean() == pytest.approx(0.54, abs=0.02)
