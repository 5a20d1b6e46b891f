from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, r2_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from claimtest.data.table import Table
from claimtest.errors import ModelError, Undecidable
from claimtest.measures.base import Trial
from claimtest.measures.probing import Probe, ProbeParams

GROUP, TEMPLATE = np.divmod(np.arange(144), 12)
DATA = Table.of(
    "a file",
    (
        {"group": g, "condition": t or "clean", "class": t % 3, "prompt": f"{t} {20 + g}"}
        for g, t in zip(GROUP, TEMPLATE, strict=True)
    ),
)
CLASS = DATA["class"]
RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(144, 24))
OF_TEMPLATE = 10 * RNG.normal(size=(12, 24))[TEMPLATE] + NOISE
OF_CLASS = 3 * RNG.normal(size=(3, 24))[TEMPLATE % 3] + NOISE
UNRELATED = RNG.normal(size=(144, 200))


def probe(data=DATA, draw=0, draws=0, **params):
    model = SimpleNamespace(encode=lambda t: [list(map(int, p.split())) for p in t["prompt"]])
    return Probe(Trial(model, data, draw=draw, draws=draws), ProbeParams(**params))


def value(found, name):
    return found.statistics[name].value


def test_both_probes_equal_a_scikit_learn_pipeline_on_the_same_folds():
    x, y = OF_CLASS + 8 * UNRELATED[:, :24], NOISE[:, 0] + TEMPLATE % 3
    folds = [(fold.train, fold.test) for fold in probe().folds]
    guesses = cross_val_predict(make_pipeline(StandardScaler(), Ridge(10)), x, y, cv=folds)
    assert value(probe().regress(x, y), "r2") == pytest.approx(r2_score(y, guesses))
    exact = LogisticRegression(class_weight="balanced", tol=1e-8, max_iter=1000)
    calls = cross_val_predict(make_pipeline(StandardScaler(), exact), x, CLASS, cv=folds)
    expected = f1_score(CLASS, calls, average="macro")
    assert value(probe().classify(x, CLASS), "macro_f1") == pytest.approx(expected)
    assert 0.5 < expected < 0.99


@pytest.mark.parametrize("features", ["tokens", "templates"])
def test_a_baseline_reads_the_class_off_the_prompt_and_spares_the_rival(features):
    baseline = probe(features=features)
    assert value(baseline.classify(NOISE, CLASS), "macro_f1") == 1
    assert value(baseline.rival().classify(NOISE, CLASS), "macro_f1") < 0.5


def test_unseen_templates_tell_a_class_from_a_memorised_template():
    assert value(probe().classify(OF_TEMPLATE, CLASS), "macro_f1") == 1
    unseen = probe(hold_out="template", folds=2)
    assert value(unseen.classify(OF_TEMPLATE, CLASS), "macro_f1") < 0.5
    assert value(unseen.classify(OF_CLASS, CLASS), "macro_f1") == 1


def test_random_maps_are_as_easy_as_the_real_one_only_if_templates_are_memorised():
    maps = probe(labels="template-map", draws=19)
    assert min(maps.classify(OF_TEMPLATE, CLASS).draws["macro_f1"]) > 0.95
    assert max(maps.classify(OF_CLASS, CLASS).draws["macro_f1"]) < 0.8


def test_a_template_map_moves_the_means_of_a_numeric_target():
    target = 10.0 * TEMPLATE + GROUP
    moved = probe(labels="template-map").regress(NOISE, target).held_out.truth[:, 0] - GROUP
    assert sorted(moved[:12]) == pytest.approx(10.0 * np.arange(12))
    assert moved == pytest.approx(np.tile(moved[:12], 12))
    assert moved[:12] != pytest.approx(10.0 * np.arange(12))


def test_within_templates_only_what_differs_between_their_rows_is_predicted():
    within, own = probe(variation="within-templates"), UNRELATED[:, 0]
    assert value(probe().regress(OF_TEMPLATE, TEMPLATE + own), "r") > 0.9
    assert abs(value(within.regress(OF_TEMPLATE, TEMPLATE + own), "r")) < 0.2
    assert value(within.regress(OF_TEMPLATE, TEMPLATE + NOISE[:, 0]), "r") > 0.9


def test_draws_solved_together_equal_those_solved_one_by_one():
    candidates = {"class": OF_CLASS, "noise": NOISE}
    together = probe(labels="shuffled", draws=3).classify(candidates, CLASS).draws["f1_skill"]
    alone = [probe(labels="shuffled", draw=d).classify(candidates, CLASS) for d in range(3)]
    assert together == pytest.approx([value(found, "f1_skill") for found in alone])
    assert max(together) < 0.2


def test_labels_are_shuffled_within_groups_or_else_between_them():
    shuffled = probe(labels="shuffled")
    within = shuffled.regress(NOISE, np.arange(144.0)).held_out.truth[:, 0]
    assert (within // 12 == GROUP).all()
    assert (within % 12 != TEMPLATE).any()
    between = shuffled.regress(NOISE, 1.0 * GROUP).held_out.truth.reshape(12, 12)
    assert (between == between[:, :1]).all()
    assert sorted(between[:, 0]) == list(range(12)) != list(between[:, 0])


def test_dropped_anchors_are_neither_fitted_nor_scored():
    for fold in probe(anchors="dropped").folds:
        assert sorted([*fold.train, *fold.test]) == list(np.flatnonzero(TEMPLATE))


def test_the_best_of_many_noisy_candidates_is_flattered_unless_selection_is_nested():
    candidates = {str(index): x for index, x in enumerate(UNRELATED.T[:40])}
    best, nested = (
        probe(selection=selection, labels="shuffled", draws=200).regress(candidates, NOISE[:, 0])
        for selection in ("best", "nested")
    )
    assert value(best, "r") == pytest.approx(max(best.candidates.values()))
    assert np.mean(best.draws["r"]) > 0.05
    assert np.mean(nested.draws["r"]) < 0.01


def test_nested_selection_finds_a_real_winner():
    found = probe().regress({"noise": UNRELATED, "signal": NOISE[:, :2]}, NOISE[:, 0])
    assert (found.chosen, value(found, "r")) == ("signal", pytest.approx(1, abs=0.01))


def test_a_fitted_target_sees_only_training_rows():
    seen = []
    probe().regress(NOISE, lambda rows: seen.append(list(rows)) or NOISE[:, 0])
    trains = [list(fold.train) for fold in probe().folds]
    assert seen[: len(trains)] == trains
    assert all(set(rows) <= set(train) for rows, train in zip(seen, cycle(trains)))


def test_columns_beside_the_features_are_not_reduced():
    plain = probe(components=1)
    joined = Probe(plain.trial, plain.params, beside=NOISE[:, :3])
    assert value(plain.regress(OF_CLASS, NOISE[:, 2]), "r") < 0.3
    assert value(joined.regress(OF_CLASS, NOISE[:, 2]), "r") > 0.99


def test_a_control_that_the_data_cannot_support_says_why():
    with pytest.raises(Undecidable, match='needs a column "wording"'):
        probe(hold_out="wording").classify(NOISE, CLASS)
    with pytest.raises(Undecidable, match="no row of class"):
        probe(DATA.with_column("template", CLASS), hold_out="template").classify(NOISE, CLASS)
    with pytest.raises(Undecidable, match="several classes"):
        probe(labels="template-map").classify(NOISE, GROUP % 2)


def test_a_nan_is_an_error_that_names_its_row():
    with pytest.raises(ModelError, match="row 13"):
        probe().classify(np.where(GROUP[:, None] == 1, np.nan, NOISE), CLASS)
