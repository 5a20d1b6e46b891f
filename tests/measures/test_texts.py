"""The measures of running text, against states from a plain forward."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist, cosine

import by_hand
from by_hand import block, close, on_output
from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.measures import texts
from claimtest.measures.base import Trial
from claimtest.measures.token_curvature import curvature
from planted import measure, plain_forward

TABLE = by_hand.errands(group=[0, 0, 1, 2, 3, 3, 4, 5])
MODEL = by_hand.gpt2(TABLE)
TEXTS = MODEL.encode(TABLE)
STATES = [plain_forward(MODEL, ids)[0] for ids in TEXTS]


@pytest.mark.parametrize(("first_token", "start"), [("keep", 0), ("skip", 1)])
def test_anisotropy_is_the_mean_over_pairs_from_different_groups(first_token, start, monkeypatch):
    monkeypatch.setattr(texts, "TOKENS_AT_ONCE", 30)
    states = np.concatenate([each[start:, -1] for each in STATES])
    states /= np.linalg.norm(states, axis=1, keepdims=True)
    groups = np.repeat(TABLE["group"], [len(ids) - start for ids in TEXTS])
    terms = (states[:, None] * states)[groups[:, None] != groups].mean(axis=0)
    settings = {"layers": "last", "final_norm": True, "first_token": first_token, "coordinates": 1}
    found = measure("anisotropy", MODEL, TABLE, **settings).statistics
    assert close(found["anisotropy"], terms.sum())
    assert close(found["top_share"], terms.max() / terms.sum())


def test_sizes_are_those_of_a_plain_forward():
    found, states = (
        measure("state-size", MODEL, TABLE, layers=3).statistics,
        [s[:, 3] for s in STATES],
    )
    expected = {
        "norm": [np.mean([np.sqrt(x @ x) for x in s[1:]]) for s in states],
        "first_peak": [abs(s[0]).max() for s in states],
        "first_outlier": [abs(s[0]).max() / np.median(abs(s)) for s in states],
        "later_outlier": [abs(s[1:]).max() / np.median(abs(s)) for s in states],
    }
    assert all(close(found[name], np.mean(values)) for name, values in expected.items())


def test_a_line_has_no_curvature_and_unrelated_states_have_120_degrees():
    line, corners = np.outer(np.arange(6), np.ones(6)), np.eye(6)
    np.testing.assert_allclose(curvature(np.stack([line, corners], axis=1)), [0, 120], atol=1e-5)


def test_straightening_is_that_of_a_plain_forward():
    def angle(s):
        turns = [cosine(s[t] - s[t - 1], s[t + 1] - s[t]) for t in range(2, len(s) - 1)]
        return np.degrees(np.arccos(1 - np.array(turns))).mean()

    found = measure("token-curvature", MODEL, TABLE, layers=5).statistics["straightening"]
    assert close(found, np.mean([angle(s[:, 0]) - angle(s[:, 5]) for s in STATES]))


def test_deleting_a_block_matches_plain_hooks():
    def tops(*blocks):
        def hooks():
            return [on_output(block(b), lambda x, before: x.copy_(before)) for b in blocks]

        return np.concatenate([by_hand.run(ids, hooks())[:-1].argmax(-1) for ids in TEXTS])

    same = {b: np.mean(tops(b) == tops()) for b in (0, 3, 4, 7)}
    found = measure("block-deletion", MODEL, TABLE, layers=[3, 4]).statistics
    middle = (same[3] + same[4]) / 2
    assert close(found["agreement"], middle)
    assert close(found["over_first"], middle - same[0])
    assert close(found["over_last"], middle - same[7])
    assert close(found["accuracy"], np.mean(tops() == np.concatenate([t[1:] for t in TEXTS])))


def test_shuffling_keeps_the_first_token_and_all_the_others():
    shuffled, _ = texts.TextParams(order="shuffled").texts(Trial(MODEL, TABLE), 1)
    assert all(
        a != b and a[0] == b[0] and sorted(a) == sorted(b)
        for a, b in zip(shuffled, TEXTS, strict=True)
    )


def test_a_text_too_short_to_turn_is_refused():
    with pytest.raises(DataError, match="row 1: 1 tokens, and this measure needs 4"):
        measure("token-curvature", MODEL, TABLE.with_column("prompt", ["Then"] * 8))


def test_each_text_has_its_own_norm_curvature_and_anisotropy():
    def rows(name):
        return measure(name, MODEL, TABLE, layers=3).rows

    states = [each[1:, 3] for each in STATES]
    norms = [np.mean([np.sqrt(x @ x) for x in own]) for own in states]
    np.testing.assert_allclose(rows("state-size")["norm"], norms, rtol=1e-4)
    turns = [[cosine(a, b) for a, b in pairwise(np.diff(own, axis=0))] for own in states]
    angles = [np.degrees(np.arccos(1 - np.array(own))).mean() for own in turns]
    np.testing.assert_allclose(rows("token-curvature")["curvature"], angles, rtol=1e-4)
    others = np.concatenate(states[2:])  # The first two texts are one group.
    expected = [1 - cdist(own, others, "cosine").mean() for own in states[:2]]
    np.testing.assert_allclose(rows("anisotropy")["anisotropy"][:2], expected, atol=1e-5)


def test_each_text_has_its_own_agreement():
    def agreement(ids):
        skipped = by_hand.run(ids, [on_output(block(3), lambda x, before: x.copy_(before))])
        return np.mean((skipped.argmax(-1) == by_hand.run(ids, []).argmax(-1))[:-1].tolist())

    rows = measure("block-deletion", MODEL, TABLE, layers=3).rows
    np.testing.assert_allclose(rows["agreement"], list(map(agreement, TEXTS)))
    assert list(rows["predictions"]) == [len(ids) - 1 for ids in TEXTS]


def test_a_passage_is_shown_as_text_from_its_document():
    words = " ".join(TABLE["prompt"]).split()
    documents = {"forward": " ".join(words * 3), "backward": " ".join(words[::-1] * 3)}
    corpus = Table.of("c", [{"prompt": text, "group": name} for name, text in documents.items()])
    rows = measure("state-size", MODEL, corpus, passages=4, length=6).rows
    assert list(rows["group"]) == ["forward", "forward", "backward", "backward"]
    for text, name in zip(rows["prompt"], rows["group"], strict=True):
        assert len(text.split()) > 2
        assert text.replace(" ", "") in documents[name].replace(" ", "")
