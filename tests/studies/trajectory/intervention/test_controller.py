from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from claimtest.data.source import SETS, Request
from claimtest.errors import DataError, ModelError, Undecidable
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.intervention.controller import GRIDS, everywhere, fit_operator
from claimtest.studies.trajectory.intervention.experiment import Experiment
from claimtest.studies.trajectory.intervention.params import SCALES, ControllerParams, Windows
from claimtest.studies.trajectory.intervention.policy import confident
from claimtest.studies.trajectory.intervention.prompts import held_out
from claimtest.studies.trajectory.intervention.steered_passes import steer
from planted import tiny_model

TABLE = SETS["relation-graphs-b"](groups=10).load(Request("smoke"))
TEST = TABLE["split"] == "test"


def experiment(table=TABLE, **params):
    params = ControllerParams(
        **{**SCALES["smoke"], "operator": "2..3", "precursor": "3..4"} | params
    )
    return Experiment.of(Trial(tiny_model().reading(TABLE), table, "smoke"), params)


def test_the_operator_is_scikit_learns_pca_and_ridge():
    before, after, probe = np.random.default_rng(0).normal(size=(3, 100, 150)) * 3 + 1
    rows = np.arange(100) % 3 > 0
    pca = PCA(128, svd_solver="full").fit(np.concatenate([before, after]))
    step = Ridge(10).fit(pca.transform(before[rows]), pca.transform(after[rows]))
    expected = pca.inverse_transform(step.predict(pca.transform(probe)))
    np.testing.assert_allclose(fit_operator(before, after, rows)(probe), expected, atol=1e-8)


@pytest.mark.parametrize(("transition", "start"), [("published", 2), ("aligned", 1)])
def test_the_published_operator_is_fitted_one_layer_late(transition, start):
    controller = experiment(transition=transition).controller
    states, stable = controller.train.states, controller.train.table["class"] == "stable"
    expected = fit_operator(states[:, start], states[:, start + 1], stable)
    np.testing.assert_allclose(controller.actuator.targets[0](states[:, 0]), expected(states[:, 0]))


def fitted(controller, unchanged):
    """Every fitted part, and what the forests and gates make of some prompts."""
    examples, decision = controller.examples, controller.decide(unchanged)
    gates = [
        replace(controller, params=controller.params.model_copy(update={"gate": gate}))
        for gate in ("forest", "keyword", "coordinate")
    ]
    return [
        *(controller.axis.centre, controller.axis.axis, controller.actuator.directions),
        *(target(unchanged.states[:, 0]) for target in controller.actuator.targets[:2]),
        *(probe.weights for probe in controller.probes.values()),
        *(
            examples.rows,
            examples.classes,
            examples.actions,
            decision["chances"],
            decision["action"],
        ),
        *(each.gate(unchanged, decision) for each in gates),
    ]


def with_rows_changed(rows):
    prompts, leads, classes = (TABLE[name].copy() for name in ("prompt", "lead", "class"))
    prompts[rows] = [" ".join(reversed(prompt.split())) for prompt in prompts[rows]]
    leads[rows], classes[rows] = "Tom", np.roll(classes[rows], 4)
    changed = TABLE.with_column("prompt", prompts).with_column("lead", leads)
    return changed.with_column("class", classes)


def test_changing_the_test_graphs_changes_nothing_that_is_fitted():
    original = experiment()
    before = fitted(original.controller, original.test)

    def same_after_changing(rows):
        after = fitted(experiment(with_rows_changed(rows)).controller, original.test)
        # Prompts are packed together, so the test's can change how the others' states round.
        return [np.allclose(a, b, atol=1e-3) for a, b in zip(before, after, strict=True)]

    assert all(same_after_changing(TEST))
    assert not any(same_after_changing(~TEST)[:12])


@pytest.mark.parametrize("grid", GRIDS)
def test_labels_are_the_best_actions_when_every_prompt_tries_them_all(grid):
    controller = experiment(grid=grid).controller
    train, actions = controller.train, GRIDS[grid]
    doses = everywhere(actions, train, controller.windows)
    tried = steer(controller.model, train, controller.actuator, doses)

    def utility(row, action):
        before, after = train.plain.output[row], tried.output[action, row]
        shift = controller.axis(tried.margins[action, row]) - controller.axis(
            train.plain.margins[row]
        )
        effort = actions[action] @ actions[action]
        if not train.closure[row]:
            return -abs(shift) if grid == "small" else -abs(after - before) - 0.1 * effort
        return (
            shift if grid == "small" else after - before + 5 * (before < 0 <= after) - 0.03 * effort
        )

    table = [[utility(row, action) for action in range(len(actions))] for row in range(len(train))]
    assert controller.labels.tolist() == np.argmax(table, axis=1).tolist()
    assert controller.labels.any()


def test_unfinished_features_do_not_depend_on_the_decision_window():
    for features, count in (("all", 9), ("unfinished", 7)):
        run = experiment(features=features)
        blind = replace(run.test, plain=run.test.plain[::-1])
        seen, unseen = run.controller.features(run.test), run.controller.features(blind)
        assert seen.shape == (2 * len(run.test), count)
        assert np.array_equal(seen, unseen) == (features == "unfinished")


def test_a_keyword_opens_the_gate_for_exactly_the_closure_prompts():
    run = experiment(gate="keyword", dose="largest")
    assert run.open.tolist() == run.test.closure.tolist()
    assert (run.doses[run.open] == [1, 1.2]).all()
    assert not run.doses[~run.open].any()


def test_a_precursor_block_with_no_policy_row_takes_the_spare_dose():
    assert (experiment(gate="none", spare_dose=0.3).doses[:, -1] == [0, 0.3]).all()


def test_the_gate_needs_both_a_likely_class_and_a_low_entropy():
    chances = np.array([[[0.7, 0.2, 0.1]], [[0.5, 0.25, 0.25]], [[0.45, 0.55, 0.0]]])
    assert confident(chances, 0).tolist() == [True, False, False]


def test_random_updates_avoid_the_real_direction_and_each_draw_stands_alone():
    run = experiment(push="random-updates", gate="none", dose="largest")
    train, operator = run.controller.train, run.controller.actuator.targets[0]
    real = (operator(train.states[:, 1]) - train.states[:, 2])[train.closure].mean(axis=0)
    assert run._noise([np.random.default_rng(0)])[0, 0] @ real == pytest.approx(0, abs=1e-6)
    together = replace(run, trial=replace(run.trial, draws=3)).steer(run.doses[None])
    alone = replace(run, trial=replace(run.trial, draw=2)).steer(run.doses[None])
    np.testing.assert_allclose(together.output[2], alone.output[0], atol=1e-4)
    assert not np.allclose(together.output[1], alone.output[0], atol=1e-2)


def test_only_a_rescaled_default_window_gives_way_to_the_decision_window():
    model = tiny_model()
    assert Windows.of(model, ControllerParams()) == Windows([4], [4], [5, 6])
    assert Windows.of(model, ControllerParams(precursor="4..5")).precursor == [4, 5]
    with pytest.raises(ModelError, match=r"operator window .* within 1\.\.6"):
        Windows.of(model, ControllerParams(operator="6..7"))


def test_held_out_values_and_their_groups_are_on_one_side_only():
    table = SETS["relation-graphs-b"](form="balanced").load(Request("smoke"))
    for column, count in (("wording", 1), ("pair", 2)):
        test = held_out(table, column)
        assert len(set(table[column][test])) == count
        assert not set(table[column][test]) & set(table[column][~test])
    with pytest.raises(DataError, match="both sides"):
        held_out(table, "condition")
    with pytest.raises(Undecidable, match="training rows have no closure prompt"):
        held_out(TABLE, "wording")
