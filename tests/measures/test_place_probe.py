"""Probes at any place, of rows or of words, against plain hooks and scikit-learn."""

import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hooked
from claimtest import run_claim
from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import ClaimtestError, DataError
from claimtest.language.places import Place
from claimtest.measures import probing
from claimtest.measures.base import Trial
from claimtest.measures.probe import ClassProbeParams, control_labels
from claimtest.measures.probe_examples import examples_of
from claimtest.measures.probe_states import candidates_at
from planted import measure, planted_model, tiny_model, verdict

KINDS = {"cat": "noun", "dog": "noun", "fox": "noun", "ran": "verb", "sat": "verb", "hid": "verb"}
RNG = np.random.default_rng(0)
SENTENCES = list(dict.fromkeys(" ".join(RNG.choice([*KINDS], 3 + n % 3)) for n in range(60)))


def tagged(count):
    """The last third are test rows."""
    rows = [
        {
            "prompt": f"the {text}",
            "first": text.split()[0],
            "class": n % 2,
            "value": n % 5,
            "tags": [None, *map(KINDS.get, text.split())],
            "noise": RNG.integers(2, size=1 + len(text.split())),
            "split": "test" if 3 * n >= 2 * count else "train",
        }
        for n, text in enumerate(SENTENCES[:count])
    ]
    return Table.of("t", rows)


FEW, MANY = tagged(9), tagged(48)


def hooked_rows(model, table):
    tokenizer = model.reading(table).tokenizer
    cells = ({name: table[name][n] for name in ("prompt", "first")} for n in range(len(table)))
    return [hooked.Row(model.name, tokenizer, own) for own in cells]


def by_hooks(row, place):
    states, site = row.unedited(), hooked.site_of(place)
    parts = [
        states[block, site][mask.any(1)][:, mask.any(0)].mean(0).flatten()
        for block, mask in sorted(hooked.masks(place, row, "last").items())
    ]
    return np.concatenate(parts)


@pytest.mark.parametrize(
    "place",
    [
        {"layers": 3},
        {"layers": 2, "site": "mlp", "positions": "all"},
        {"site": "embedding", "positions": [1, -1]},
        {"heads": ["L5H1", "L2H3", "L2H0"], "positions": {"of": "first"}},
        {"heads": ["L1H2", "L4H1"], "site": "query", "except": ["L1H2"]},
        {"neurons": "all", "layers": 6, "except": ["L6N3"], "positions": "1..2"},
    ],
    ids=json.dumps,
)
def test_a_ridge_at_a_place_agrees_with_hooks_and_scikit_learn(tiny, place):
    x = np.array([by_hooks(row, place) for row in hooked_rows(tiny, FEW)], float)
    expected = Ridge(0.1).fit(x[:6], FEW["value"][:6].astype(float)).predict(x[6:])
    found = measure("numeric-probe", tiny, FEW, alpha=0.1, standardise=False, **place)
    np.testing.assert_allclose(found.rows["predicted"], expected, atol=2e-3)


def test_a_probe_of_words_agrees_with_hooks_and_scikit_learn(tiny):
    rows = hooked_rows(tiny, FEW)
    labels = [np.array(own, int) for own in FEW.lists("noise")]
    x = [r.unedited()[4, "mlp"][-len(own) :, 0] for r, own in zip(rows, labels, strict=True)]
    fit = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", tol=1e-8))
    fit.fit(np.concatenate(x[:6]), np.concatenate(labels[:6]))
    test, truth = np.concatenate(x[6:]), np.concatenate(labels[6:])
    found = measure("probe", tiny, FEW, label="noise", layers=4, site="mlp")
    assert list(found.rows["predicted"].astype(int)) == list(fit.predict(test))
    expected = roc_auc_score(truth, fit.decision_function(test))
    assert found.statistics["auroc"].value == pytest.approx(expected)
    assert list(found.rows["word"]) == " ".join(FEW["prompt"][6:]).split()
    assert found.statistics["auroc"].n == 3


@pytest.mark.parametrize(
    ("place", "sizes"),
    [
        ({"layers": [1, 2, 3], "except": ["L2"]}, {"Layer 1": 1, "Layer 3": 1}),
        ({"heads": "all", "layers": 2}, {f"Head L2H{n}": 1 for n in range(4)}),
        ({"neurons": "all", "layers": [0, 7]}, {"Layer 0": 64, "Layer 7": 64}),
        ({"neurons": ["L0N1", "L7N2"]}, {"the named units": 2}),
    ],
)
def test_the_candidates_of_a_place(place, sizes):
    found = candidates_at(ClassProbeParams(**place).place, tiny_model())
    assert {name: len(units) for name, units in found.items()} == sizes


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"heads": "L1H1", "layers": 2}, 'name either "heads" or "layers"'),
        ({"heads": "1.1"}, "names no head"),
        ({"site": "mpl"}, 'unknown site "mpl"'),
        ({"name": "numeric-probe", "method": "logistic"}, 'unknown key "method"'),
        ({"label": "tags", "positions": 2}, 'remove "positions"'),
    ],
)
def test_a_wrong_place_is_refused(settings, cause):
    claim = {"statement": "S.", "data": FEW, "require": {"rows above 0": {"above": 0}}}
    with pytest.raises(ClaimtestError, match=cause):
        run_claim(claim | {"measure": {"name": "probe"} | settings}, tiny_model())


def test_listed_heads_are_ranked_among_others_and_layers_are_not():
    claim = {"statement": "S.", "data": FEW, "require": {"r": {"above": -2}}}

    def audits(**place):
        found = run_claim(claim | {"measure": {"name": "numeric-probe", **place}}, tiny_model())
        return [row.audit for row in found.rows]

    assert "random-components" in set(audits(heads="L1H1")) - set(audits(layers=1))
    drawn = measure("numeric-probe", tiny_model(), FEW, heads="L1H1", components="random", draws=50)
    alone = measure("numeric-probe", tiny_model(), FEW, heads="L6H2").statistics["r2"].value
    assert len(set(drawn.draws["r2"])) == 31
    assert min(abs(alone - each) for each in drawn.draws["r2"]) < 1e-5


def words_of(prompt, labels, model="tiny-llama", **options):
    table = Table.of("t", [{"prompt": prompt, "tags": labels}], **options)
    model = tiny_model(model).reading(table)
    found = examples_of(Trial(model, table), "tags", Place())
    ((ids, places),) = found.placed
    return found.types, [model.tokenizer.decode([ids[at]]) for at in places]


@pytest.mark.parametrize("options", [{}, {"bos": True}, {"chat": True}, {"model": "tiny-bert"}])
def test_labels_are_of_words_at_their_last_token_or_else_of_tokens(options):
    text = "cats cats, 42"
    assert words_of(text, ["", "a", "b"], **options) == (["cats,", "42"], [",", "2"])
    of_tokens = words_of(text, [None, "a", None, None, "b", None], **options)
    assert of_tokens == (["cats", "4"], [" cats", "4"])
    with pytest.raises(DataError, match=r'row 1: "tags" has 2 labels, .* 3 words and 6 tokens'):
        words_of(text, ["a", "b"], **options)


def test_a_masked_models_mask_is_a_word():
    assert words_of("a <mask> b", ["x", "y", ""], "tiny-bert")[1] == [" a", "[MASK]"]


def test_a_words_kind_is_found_and_coin_flips_are_not():
    found = measure("probe", tiny_model(), MANY, label="tags", site="embedding")
    assert verdict(found, accuracy={"above": 0.7}) == "supported"
    assert found.statistics["selectivity"].value == 0
    assert list(found.rows["word_number"][:3]) == [1, 2, 3]
    noise = measure("probe", tiny_model(), MANY, label="noise", site="embedding")
    assert verdict(noise, auroc={"above": 0.5}) != "supported"


def test_the_controls_of_words_know_each_word_alone():
    def probed(**settings):
        return measure("probe", tiny_model(), MANY, label="tags", site="embedding", **settings)

    assert probed(features="tokens").statistics["accuracy"].value == 1
    assert max(probed(labels="shuffled", draws=20).draws["auroc"]) < 0.9
    words = examples_of(Trial(tiny_model().reading(MANY), MANY), "tags", Place())
    task = control_labels(words.types, words.labels, np.random.default_rng(0))
    assert len({*zip(words.types, task, strict=True)}) == len(KINDS)


def test_only_new_prompts_are_run_and_each_once(monkeypatch):
    table, ran, capture = tagged(12), [], Model.capture
    monkeypatch.setattr(Model, "capture", lambda *a, **k: ran.append(len(a[1])) or capture(*a, **k))
    model = tiny_model().reading(table)
    for data in table.take(range(9)), table:
        place = Place(layers=5, site="attention")
        examples_of(Trial(model, data), "tags", place).states(candidates_at(place, model))
    assert ran == [9, 3]


ROWS = np.arange(160)
TEST = ROWS >= 80
SIDES = Table.of(
    "t", [{"prompt": n, "class": n % 2, "split": "test" if n >= 80 else "train"} for n in ROWS]
)


def planted(signal, shift=0):
    """Layer 1 holds the class, and on the test side is shifted along the same axis."""
    states = np.random.default_rng(0).standard_normal((len(ROWS), 3, 6)) * np.arange(1, 7) / 3
    states[:, 1, 0] += signal * (ROWS % 2) + shift * TEST
    return planted_model(SIDES, states)


@pytest.mark.parametrize("settings", [{}, {"standardise": True}, {"centre": True}])
def test_mean_difference_agrees_with_scikit_learn(settings):
    model, y = planted(0.5, shift=0.3), ROWS % 2
    train, test = model.planted[~TEST, 1], model.planted[TEST, 1]
    if "standardise" in settings:
        train, test = train / train.std(0), test / train.std(0)
    if "centre" in settings:
        train, test = train - train.mean(0), test - test.mean(0)
    fit = NearestCentroid().fit(train, y[~TEST])
    found = measure("probe", model, SIDES, method="mean-difference", layers=1, **settings)
    assert list(found.rows["predicted"].astype(int)) == list(fit.predict(test))
    area = found.statistics["auroc"]
    assert area.value == pytest.approx(roc_auc_score(y[TEST], test @ ([-1, 1] @ fit.centroids_)))
    assert (area.learning, len(area.refits)) == ("rises", 10)


@pytest.mark.parametrize("method", ["logistic", "mean-difference"])
def test_a_shifted_test_side_keeps_its_ranking_and_centring_restores_its_accuracy(method):
    plain = measure("probe", planted(4, shift=9), SIDES, method=method)
    assert verdict(plain, auroc={"above": 0.8}) == "supported"
    assert verdict(plain, accuracy={"above": 0.8}) == "refuted"
    centred = measure("probe", planted(4, shift=9), SIDES, method=method, centre=True)
    assert verdict(centred, accuracy={"above": 0.8}) == "supported"
    null = measure("probe", planted(0, shift=9), SIDES, method=method, centre=True)
    assert verdict(null, auroc={"above": 0.5}) == "inconclusive"


@pytest.mark.parametrize("method", ["logistic", "mean-difference"])
def test_sparse_token_counts_give_what_dense_ones_do(method, monkeypatch):
    settings = {"method": method, "features": "tokens", "centre": True}
    dense = measure("probe", tiny_model(), MANY, **settings)
    monkeypatch.setattr(probing, "DENSE_UP_TO", 0)
    # Another unused penalty keeps the stored result from being returned.
    sparse = measure("probe", tiny_model(), MANY, alpha=1, **settings)
    assert list(sparse.rows["predicted"]) == list(dense.rows["predicted"])
    assert sparse.statistics["auroc"].value == pytest.approx(dense.statistics["auroc"].value)


def test_a_group_on_both_sides_does_not_teach_the_probe_its_own_label():
    rng, groups = np.random.default_rng(0), ROWS % 80
    table = SIDES.with_column("group", groups)
    states = rng.standard_normal((80, 1, 200))[groups]
    found = measure("probe", planted_model(table, states), table, method="mean-difference")
    assert verdict(found, auroc={"above": 0.8}) == "refuted"
