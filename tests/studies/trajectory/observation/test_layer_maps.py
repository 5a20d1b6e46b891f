import numpy as np
import pytest
from sklearn.linear_model import Ridge

from claimtest.data.source import Request
from claimtest.errors import Undecidable
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation.layer_maps import (
    MapParams,
    signatures,
    spectrum_summary,
    splits,
)
from claimtest.studies.trajectory.prompts.plain_sentences import PlainSentences
from claimtest.studies.trajectory.prompts.relation_graphs import RelationGraphs432
from planted import tiny_model

SENTENCES = PlainSentences().load(Request("full"))
RNG = np.random.default_rng(0)


def test_each_split_of_the_sentences_is_147_to_49():
    folds = splits(SENTENCES, MapParams(), RNG)
    assert [(len(fold.train), len(fold.test)) for fold in folds] == [(147, 49)] * 5
    assert len({tuple(fold.test) for fold in folds}) == 5


def test_a_held_out_template_shares_neither_group_nor_template_with_training():
    table = RelationGraphs432().load(Request("smoke"))
    for fold in splits(table, MapParams(hold_out="template"), RNG):
        for name in ("group", "template"):
            assert not set(table[name][fold.train]) & set(table[name][fold.test])


def test_too_few_groups_cannot_be_split():
    with pytest.raises(Undecidable, match="8 or more groups; found 7"):
        splits(SENTENCES.take(range(7)), MapParams(), RNG)


def test_a_flat_spectrum_has_its_full_rank():
    summary = spectrum_summary(np.full(8, 2.0))
    assert summary[:8] == pytest.approx(8**-0.5)
    assert summary[64:] == pytest.approx([2, 0, 2, 8, 8, 8])


def test_a_signature_holds_the_singular_values_of_scikit_learns_ridge():
    z, folds = RNG.normal(size=(196, 2, 160)), splits(SENTENCES, MapParams(splits=1), RNG)
    found = signatures(Trial(tiny_model(), SENTENCES), z, folds, 0.01)[0, 0]
    matrix = Ridge(0.01).fit(z[folds[0].train, 0], z[folds[0].train, 1]).coef_
    top = np.linalg.svd(matrix, compute_uv=False)[:64]
    assert len(found) == 32 * 32 + 64 + 6
    assert found[1024:1088] == pytest.approx(top / np.linalg.norm(top))
    assert found[1090] == pytest.approx(top[0])
