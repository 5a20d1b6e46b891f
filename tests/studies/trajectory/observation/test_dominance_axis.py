from functools import partial

import numpy as np
import pytest
from sklearn.decomposition import PCA

import planted_margins
from claimtest.data.source import SETS, Request
from claimtest.errors import DataError
from claimtest.studies.trajectory.observation.margins import DominanceAxis
from planted import claim_verdict, measure, plain_forward, tiny_model

TABLE = SETS["relation-graphs"](groups=12).load(Request())
with_margins = partial(planted_margins.with_margins, table=TABLE)


def test_margins_that_move_together_are_supported():
    rng = np.random.default_rng(0)
    margins = rng.standard_normal((144, 1)) + rng.normal(0, 0.1, (144, 12))
    assert claim_verdict("trajectory/dominance-axis", with_margins(margins), TABLE) == "supported"


def test_independent_margins_are_refuted():
    margins = np.random.default_rng(0).standard_normal((144, 12))
    assert claim_verdict("trajectory/dominance-axis", with_margins(margins), TABLE) == "refuted"


def test_the_share_equals_scikit_learns_on_plain_forwards(tiny):
    table = TABLE.take(range(24))
    model, margins = tiny.reading(table), []
    head = tiny.network.head.weight.numpy()
    for row, prompt in enumerate(model.encode(table)):
        words = [f" {table[column][row]}" for column in ("lead", "competitor")]
        (lead,), (competitor,) = model.tokenizer(words, add_special_tokens=False).input_ids
        margins.append(plain_forward(tiny, prompt)[0][-1, 5:7] @ (head[lead] - head[competitor]))
    by_graph = np.reshape(margins, (2, 12, 2))
    shifts = by_graph - by_graph[:, table["condition"][:12] == "clean"]
    expected = PCA().fit(shifts.reshape(24, 2)).explained_variance_ratio_[0]
    found = measure("dominance-axis", tiny, table).statistics["pc1_share"]
    assert found.value == pytest.approx(expected, abs=1e-4)


def test_the_axis_finds_a_planted_offset_and_swapped_classes_negate_it():
    offset = np.array([0.6, -0.8, 0.0])
    classes = np.repeat(["stable", "closure"], 50)
    shifts = np.outer(classes == "stable", offset) + np.random.default_rng(0).normal(
        0, 0.01, (100, 3)
    )
    np.testing.assert_allclose(DominanceAxis.fit(shifts, classes).axis, offset, atol=0.01)
    np.testing.assert_allclose(DominanceAxis.fit(shifts, classes[::-1]).axis, -offset, atol=0.01)


def test_an_answer_that_ends_its_prompt_is_flagged():
    prompts = [
        f"{prompt} {lead}" for prompt, lead in zip(TABLE["prompt"], TABLE["lead"], strict=True)
    ]
    result = measure(
        "dominance-axis", tiny_model(), TABLE.with_column("prompt", prompts).take(range(12))
    )
    assert "12 prompts end in one of their answers" in result.notes[0]


def test_a_group_without_its_anchor_is_named():
    with pytest.raises(DataError, match='group "0" has no "clean" row'):
        measure("dominance-axis", tiny_model(), TABLE.take(TABLE["condition"] != "clean"))


def test_standardised_shifts_give_every_layer_the_same_say():
    margins = np.random.default_rng(0).standard_normal((144, 12)) * 10.0 ** (np.arange(12) == 9)
    model, by_graph = with_margins(margins), margins.reshape(12, 12, 12)
    shifts = (by_graph - by_graph[:, :1]).reshape(144, 12)[:, 8:11]
    pca = PCA().fit(shifts / shifts.std(axis=0))
    found = measure("dominance-axis", model, TABLE, shifts="standardised").statistics
    assert found["pc1_share"].value == pytest.approx(pca.explained_variance_ratio_[0], abs=1e-5)
    loadings = pca.components_[0] * np.sign(pca.components_[0].sum())
    assert found["evenness"].value == pytest.approx(np.sqrt(3) * loadings.min(), abs=1e-4)
    assert claim_verdict("trajectory/dominance-axis", model, TABLE) == "supported"
    assert claim_verdict("trajectory/standardised-axis", model, TABLE) == "refuted"


def test_loadings_are_even_unless_a_layer_goes_against_the_rest():
    rng, claim = np.random.default_rng(0), "trajectory/even-loadings"
    margins = rng.standard_normal((144, 1)) + rng.normal(0, 0.1, (144, 12))
    assert claim_verdict(claim, with_margins(margins), TABLE) == "supported"
    margins[:, 9] *= -1
    assert claim_verdict(claim, with_margins(margins), TABLE) == "refuted"


def test_an_axis_fitted_in_folds_gets_no_credit_for_one_odd_graph():
    margins = np.random.default_rng(0).standard_normal((144, 12))
    margins[1:12, 8:] += 30 * np.array([1, -1, 1, -1])
    in_sample, held_out = (
        measure("dominance-axis", with_margins(margins), TABLE, fitted=fitted).statistics
        for fitted in ("all-rows", "in-fold")
    )
    assert in_sample["pc1_share"].value > 0.95
    assert held_out["pc1_share"].value < 0.75
