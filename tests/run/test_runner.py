"""Audits, sweeps, second models and preconditions, on a measure whose answer is dialled in."""

import numpy as np
import pytest
import yaml

from claimtest.errors import Undecidable
from claimtest.measures.base import MEASURES, Measure, Params, Result, Stat
from claimtest.models.runtime import Runtime
from claimtest.run.claimfile import read_claim
from claimtest.run.derived import swept
from claimtest.run.runner import Runner, jobs
from claimtest.run.workspace import Workspace
from claimtest.spec.claim import Sweep
from claimtest.spec.document import read_model
from claimtest.stats.estimates import combine, exact, mean


class Dial(Params):
    size: float = 1
    bend: float = 0
    scatter: float = 0
    at_once: bool = False
    trouble: str = ""


def dial(trial, params):
    if params.trouble:
        raise {"undecidable": Undecidable, "bug": KeyError}[params.trouble]("as asked")
    size = params.size - params.bend * params.size**2
    size *= (
        0.1
        if trial.model.untrained_seed is not None
        else 1 + ("llama" in trial.model.card.architecture["model_type"])
    )
    groups, rows = trial.data["group"], len(trial.data)
    wobble = np.resize([-0.05, 0.05], rows) * (1 + ("llama" in trial.model.name) / 10)

    def drawn(draw):
        return 10 + size + params.scatter * trial.variation("scatter", draw).standard_normal()

    draws = {"level": [drawn(draw) for draw in range(trial.draws)]} if params.at_once else {}
    level = mean(drawn(trial.draw) + wobble, groups)
    return Result({"level": level, "harm": combine(lambda x: 10 - x, level)}, draws=draws)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(MEASURES, "_entries", dict(MEASURES))
    level, harm = Stat("Ten, plus the size.", none=10), Stat("Minus the size.", none=0)
    Measure("dial", Dial, {"level": level, "harm": harm})(dial)
    (tmp_path / "audits").mkdir()
    (tmp_path / "rows.csv").write_text("prompt\n" + "".join(f"row {n}\n" for n in range(20)))

    def run(audit=None, *, data_file=None, **changes):
        claim = {"statement": "So.", "data": "rows.csv", "measure": "dial"}
        claim |= {"require": {"level": {"above": 10.5}}, "audits": ["mine"] if audit else []}
        (tmp_path / "x.yaml").write_text(yaml.dump(claim | changes, sort_keys=False))
        if audit:
            (tmp_path / "audits/mine.yaml").write_text(yaml.dump({"question": "Is it?", **audit}))
        workspace = Workspace(tmp_path)
        runner = Runner(workspace, Runtime(wanted_device="cpu"), data=data_file)
        file = read_claim(tmp_path / "x.yaml", workspace)
        return runner.run(jobs(file, workspace.cards["tiny-gpt2"])[-1])

    return run


@pytest.mark.parametrize(
    ("audit", "verdict"),
    [
        ({"vary": {"size": 0.8}, "expect": "holds"}, "survived"),
        ({"vary": {"size": 0.5}, "expect": "holds"}, "undecided"),
        ({"vary": {"size": 0.2}, "expect": "holds"}, "failed"),
        ({"vary": {"weights": "untrained"}, "expect": "halves"}, "survived"),
        ({"vary": {"size": -3}, "expect": "halves"}, "survived"),
        ({"vary": {"size": 0.5}, "expect": "halves"}, "undecided"),
        ({"vary": {"size": 0.999}, "expect": "halves"}, "failed"),
        ({"vary": {"size": 0.4}, "expect": "halves", "share": 0.25}, "failed"),
        ({"vary": {"size": 0, "scatter": 0.1}, "expect": "outranks"}, "survived"),
        ({"vary": {"size": 0, "scatter": 5}, "expect": "outranks"}, "failed"),
        ({"vary": {"trouble": "undecidable"}, "expect": "halves"}, "undecided"),
        ({"vary": {"trouble": "undecidable"}, "expect": "outranks"}, "undecided"),
        ({"vary": {"trouble": "bug"}, "expect": "holds"}, "error"),
    ],
)
def test_what_each_expectation_asks(run, audit, verdict):
    assert run(audit).verdict == verdict


@pytest.mark.parametrize("expect", ["halves", "outranks"])
@pytest.mark.parametrize(("size", "verdict"), [(0, "survived"), (-2, "failed")])
def test_an_effect_below_its_null_value_is_audited_downward(run, expect, size, verdict):
    low = {"measure": {"name": "dial", "size": -1}, "require": {"level": {"below": 9.5}}}
    assert (
        run({"vary": {"size": size, "scatter": 0.01}, "expect": expect}, **low).verdict == verdict
    )


@pytest.mark.parametrize(("expect", "verdict"), [("halves", "undecided"), ("outranks", "failed")])
def test_going_the_wrong_way_on_a_statistic_that_is_not_required_is_no_effect(run, expect, verdict):
    audit = {"vary": {"size": 0, "scatter": 0.01}, "expect": expect, "statistic": "harm"}
    assert run(audit).verdict == verdict


def test_draws_made_at_once_rank_as_those_made_one_by_one(run):
    rows = [
        run({"vary": {"size": 0, "scatter": 1, "at_once": at_once}, "expect": "outranks"})
        for at_once in (False, True)
    ]
    early, every = (row.figures[0].draws for row in rows)
    assert (early, len(every)) == (every[: len(early)], 50)
    # Two draws that reach the claim's value put p above 0.05, whatever the rest give.
    assert [draw >= 11 for draw in early].count(True) == 2
    assert rows[1].statistics["p"].value == (1 + sum(draw >= 11 for draw in every)) / 51
    assert rows[0].verdict == rows[1].verdict == "failed"


@pytest.mark.parametrize(
    ("name", "size", "verdict"),
    [("level", 2, "survived"), ("level", 0.7, "undecided"), ("dial.level", 0.7, "survived")],
)
def test_a_claim_holds_only_where_its_own_preconditions_still_do(run, name, size, verdict):
    audit = {"vary": {"size": size}, "expect": "holds"}
    assert run(audit, given={name: {"above": 10.8}}).verdict == verdict


def test_the_audit_of_a_claim_that_is_not_supported_is_moot(run):
    audit = {"vary": {"size": 0}, "expect": "halves"}
    assert run(audit, require={"level": {"above": 20}}).verdict == "moot"
    assert run(audit, require={"level": {"above": 11}}).verdict == "moot"


def test_an_audit_of_a_built_in_sets_form_is_undecided_on_a_users_file(run, tmp_path):
    audit = {"vary": {"data": {"form": "balanced"}}, "expect": "holds"}
    row = run(audit, data="relation-graphs", data_file=tmp_path / "rows.csv")
    assert (row.verdict, "--data" in row.reason) == ("undecided", True)


@pytest.mark.parametrize("name", ["level", "dial.level"])
def test_an_unmet_precondition_makes_even_a_refutation_inconclusive(run, name):
    refuted = {"require": {"level": {"above": 20}}}
    assert run(given={name: {"above": 0}}, **refuted).verdict == "refuted"
    row = run(given={name: {"above": 15}}, **refuted)
    assert (row.verdict, "precondition" in row.reason) == ("inconclusive", True)


def test_a_precondition_in_doubt_is_not_met(run):
    row = run(given={"level": {"above": 11}})
    assert (row.verdict, "precondition" in row.reason) == ("inconclusive", True)


def test_a_bug_in_a_measure_is_an_error_row(run):
    row = run(measure={"name": "dial", "trouble": "bug"})
    assert (row.verdict, row.reason) == ("error", "KeyError: 'as asked'")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("level at 1.5", 10.75),
        ("level mean", 10.375),
        ("level peak", 10.75),
        ("level peak at", 1.5),
    ],
)
def test_a_requirement_can_speak_of_a_sweeps_curve(run, name, value):
    curve = {"measure": {"name": "dial", "bend": 1 / 3}, "require": {name: {"above": 0}}}
    row = run(sweep={"over": "size", "values": [0, 0.75, 1.5, 2.25, 3]}, **curve)
    heights = [10, 10.5625, 10.75, 10.5625, 10]
    assert row.statistics[name].value == pytest.approx(value)
    assert row.figures[0].series[0].y == pytest.approx(heights, abs=0.01)


def test_a_slope_is_per_unit_and_everywhere_means_every_point(run):
    sweep = {"over": "size", "values": [0, 1, 4]}
    row = run(sweep=sweep, require={"level slope": {"above": 0}})
    assert row.statistics["level slope"].value == pytest.approx(1)
    assert run(sweep=sweep, require={"level everywhere": {"above": 9}}).verdict == "supported"
    both = {"level everywhere": {"above": 10.5}, "level at 0": {"above": 0}}
    assert run(sweep=sweep, require=both).verdict == "refuted"


def test_a_flat_curve_does_not_pin_its_peak(run):
    row = run(
        sweep={"over": "at_once", "values": [False, True]},
        require={"level peak at": {"below": 0.5}},
    )
    assert row.verdict == "inconclusive"


@pytest.mark.parametrize(("against", "difference"), [("tiny-llama", -1), ("untrained", 0.9)])
def test_against_measures_a_second_model(run, against, difference):
    row = run(against=against, require={"level difference": {"above": 0}})
    assert row.statistics["level difference"].value == pytest.approx(difference)


@pytest.mark.parametrize(
    "require",
    [
        {"level": {"above": 10.5}},
        {"level against": {"above": 11}},
        {"level difference": {"below": 0}},
    ],
)
def test_a_claim_on_two_models_is_ranked_among_all_its_draws(run, require):
    apart, together = (
        run(
            {"vary": {"size": 0, "scatter": 0.1, "at_once": at_once}, "expect": "outranks"},
            against="tiny-llama",
            require=require,
        )
        for at_once in (False, True)
    )
    assert (together.verdict, together.statistics["p"].n) == ("survived", 50)
    assert together.figures[0].draws == pytest.approx(apart.figures[0].draws)


def test_a_model_is_not_compared_with_itself(run):
    assert "itself" in run(against="tiny-gpt2").reason


@pytest.mark.parametrize("values", ["[10e-3, 20e-3, 40e-3]", '["0.01", "0.02", "0.04"]'])
def test_a_sweeps_slope_is_per_unit_however_its_numbers_are_written(tmp_path, values):
    (tmp_path / "x.yaml").write_text(f"over: size\nvalues: {values}")
    sweep = read_model(tmp_path / "x.yaml", Sweep)
    points = [{"x": exact(3 * size)} for size in (0.01, 0.02, 0.04)]
    assert swept(sweep, points, 0.95)["x slope"].value == pytest.approx(3)
