"""`--scale=auto`, on measures whose every row is dialled in."""

import shlex
from collections import defaultdict
from dataclasses import replace
from functools import partialmethod
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import yaml

import claimtest
from claimtest import Table
from claimtest.data.sampling import some_groups
from claimtest.digests import digest
from claimtest.engine.model import Model
from claimtest.measures.base import MEASURES, Measure, Params, Result, Stat
from claimtest.measures.passages import passages
from claimtest.report.baseline import Baseline
from claimtest.report.merging import merge
from claimtest.spec.evidence import Evidence
from claimtest.stats.estimates import exact, mean, over_seeds
from planted import save_checkpoint, tiny_model
from small_claims import TABLE

SEEN = []


def noise(names):
    """Of mean 0 and deviation 1, and each name's own."""
    return np.array([np.random.default_rng(int(digest(name), 16)).normal() for name in names])


class Dial(Params):
    lead: float = 0
    kept: float = 1
    learning: str | None = None


class Seeded(Dial):
    seeds: int = 3


class Cut(Dial):
    passages: int = 8


def dial(trial, params):
    if isinstance(params, Seeded):
        SEEN.append(range(params.seeds))
        return Result({"x": over_seeds(params.lead + noise(range(params.seeds)))})
    names = groups = trial.data["group"]
    if isinstance(params, Cut):
        cut = passages(trial, params.passages, 48)
        names, groups = [*map(str, cut.prompts)], cut.groups
    SEEN.append(set(names))
    found = mean(
        params.kept * (params.lead + noise(names))
        + noise(f"{params.kept}{n}" for n in names) * (params.kept != 1),
        groups,
    )
    return Result({"x": replace(found, learning=params.learning)})


@pytest.fixture
def run(new_workspace, monkeypatch):
    """Runs on a checkpoint, which counts as trained."""
    for name, params in {"dial": Dial, "seeded": Seeded, "cut": Cut}.items():
        scales = {"full": {"passages": 64}} if params is Cut else {}
        Measure(name, params, {"x": Stat("The lead.", none=0)}, scales=scales)(dial)
    model = claimtest.load_model(save_checkpoint(tiny_model().reading(TABLE), Path("saved")))
    Path("audits").mkdir()
    # What other tests have opened would count as read by the measures of this file.
    monkeypatch.setattr("claimtest.file_reads._read", defaultdict(dict))
    templates = {
        "templates": ["{a} {b}"],
        "slots": {"a": [*"abcdefghijklmnopqrst"], "b": [*range(99)]},
    }

    def run(lead, *, audit=None, measure="dial", settings=(), options=(), **keys):
        claim = {
            "statement": "So.",
            "data": templates,
            "require": {"x": {"above": 0}},
            "audits": [],
        }
        claim["measure"] = {"name": measure, "lead": lead, **dict(settings)}
        if audit:
            Path("audits/mine.yaml").write_text(yaml.dump({"question": "So?", **audit}))
            claim["audits"] = ["mine"]
        Path("claims/x.yaml").write_text(yaml.dump(claim | keys))
        SEEN.clear()
        return claimtest.run_claim("claims/x.yaml", model, **dict(options))

    return run


def sizes():
    return list(dict.fromkeys(map(len, SEEN)))


@pytest.mark.parametrize(("lead", "verdict"), [(5, "supported"), (-5, "refuted")])
def test_a_plain_result_takes_one_look(run, lead, verdict):
    row = run(lead).row
    assert (row.verdict, row.scale, row.looks, row.size) == (verdict, "auto", 1, "16 groups")
    assert (sizes(), row.statistics["x"].n) == ([16], 16)
    assert row.level == pytest.approx(1 - 0.025 / 6)


def test_a_small_lead_doubles_the_groups_and_keeps_those_that_it_had(run):
    found = run(0.3)
    assert (found.verdict, sizes()) == ("supported", [16 * 2**n for n in range(found.row.looks)])
    assert 2 < found.row.looks < 7
    assert all(fewer < more for fewer, more in pairwise(SEEN))
    assert f"{found.row.looks} looks, to {sizes()[-1]} groups" in repr(found)
    again = run(0.3).row
    assert (SEEN, again.looks, again.statistics) == ([], found.row.looks, found.statistics)


def test_the_cap_is_fulls_size_or_the_claims_own_and_quick_looks_once(run):
    assert run(0, require={"x": {"between": [-0.01, 0.01]}}).row.size == "1,024 groups"
    run(0.01, data={"set": "repeated-tokens", "groups": 40, "length": 2})
    assert sizes() == [16, 32, 40]
    row = run(0.02, options={"scale": "quick"}).row
    assert (sizes(), row.looks, row.level) == ([128], 1, 0.95)


def test_a_table_is_read_whole_unless_it_asks_and_its_order_plays_no_part(run):
    rows = [{"prompt": f"row {n}"} for n in range(100)]
    assert run(5, data={"rows": rows}).statistics["x"].n == 100
    forward = run(5, data={"rows": rows, "sample": "auto"}).statistics["x"]
    assert SEEN[0] != {f"row {n}" for n in range(16)}
    backward = run(5, data={"rows": rows[::-1], "sample": "auto"}).statistics["x"]
    assert (forward.n, forward.value) == (16, pytest.approx(backward.value))


def test_each_side_of_a_split_has_its_share_of_a_look():
    rows = [{"prompt": n, "split": "test" if n < 25 else "train"} for n in range(100)]
    for count in 16, 32, 64:
        assert (some_groups(Table.of("t", rows), count, 0)["split"] == "test").sum() == count / 4


def test_seeds_and_passages_grow_too(run):
    row = run(0.05, measure="seeded").row
    assert (sizes(), row.size) == ([3, 6, 12], "12 seeds")
    run(0.01, measure="cut", data="state-of-the-union")
    assert sizes() == [16, 32, 64, 128]
    assert SEEN[0] < SEEN[1] < SEEN[2] < SEEN[3]


@pytest.mark.parametrize(
    ("learning", "lead", "bound", "looks"),
    [
        ("rises", 5, "above", 1),
        ("rises", 5, "below", 1),
        ("rises", -5, "above", 7),
        ("varies", 5, "above", 7),
    ],
)
def test_an_early_look_decides_only_what_more_training_could_not_undo(
    run, learning, lead, bound, looks
):
    row = run(lead, settings={"learning": learning}, require={"x": {bound: 0}}).row
    assert (row.looks, row.verdict != "inconclusive") == (looks, True)


def test_a_precondition_that_is_clearly_unmet_ends_the_looks(run):
    row = run(0, given={"x": {"above": 5}}).row
    assert (row.verdict, row.looks, row.settle) == ("inconclusive", 1, "")


@pytest.mark.parametrize(
    ("kept", "verdict", "words"),
    [
        (0.1, "survived", "The variant keeps"),
        (0.7, "failed", "Partly explained."),
        (1.5, "failed", "Explained away."),
    ],
)
def test_an_audit_says_how_much_is_kept(run, kept, verdict, words):
    (row,) = run(30, audit={"vary": {"kept": kept}, "expect": "halves"}).audits
    assert (row.verdict, row.reason.startswith(words)) == (verdict, True)
    assert row.statistics["kept"].low < kept < row.statistics["kept"].high < kept + 0.1


def test_an_audit_takes_more_groups_than_its_claim_and_measures_both_on_them(run):
    claim, audit = run(3, audit={"vary": {"kept": 0.4}, "expect": "halves"}).rows
    assert (claim.looks, audit.verdict, audit.looks > 1) == (1, "survived", True)
    assert SEEN[-1] == SEEN[-2]
    assert audit.statistics["kept"].n == len(SEEN[-1]) > 16


def test_an_audit_that_reports_never_fails(run):
    found = run(5, audit={"vary": {"lead": -5}, "expect": "reports"})
    assert (found.audits[0].verdict, found.headline) == ("reported", "supported")
    assert found.audits[0].statistics["x"].value == pytest.approx(found.statistics["x"].value - 10)


def test_the_audits_of_a_refuted_claim_are_computed_only_on_request(run):
    audit = {"vary": {"lead": 7}, "expect": "holds"}
    (row,) = run(-5, audit=audit).audits
    assert (row.verdict, row.statistics, len(SEEN)) == ("moot", {}, 1)
    (row,) = run(-5, audit=audit, options={"all_audits": True}).audits
    assert (row.verdict, "would have come out as survived" in row.reason) == ("moot", True)


def test_draws_stop_once_the_rank_is_out_of_reach(run):
    audit = {"vary": {"weights": "untrained"}, "expect": "outranks"}
    Measure("luck", Params, {"x": Stat("Luck.", none=0)})(luck)
    Path("audits/mine.yaml").write_text(yaml.dump({"question": "So?", **audit}))
    claim = {"statement": "So.", "data": [{"prompt": each} for each in "abcdef"], "measure": "luck"}
    claim |= {"require": {"x": {"above": 0}}, "audits": ["mine"]}
    (row,) = claimtest.run_claim(claim, "tiny-gpt2").audits
    assert (row.verdict, row.statistics["p"].n) == ("failed", 2)
    assert "could not bring that to 0.05" in row.reason


def luck(trial, params):
    level = 5 + np.pi * (trial.model.untrained_seed is not None) * (1 + trial.draw)
    return Result({"x": mean(level + noise(trial.data["group"]), trial.data["group"])})


@pytest.mark.parametrize("data", [{"groups": 8}, {"groups": 3}])
def test_the_command_of_an_inconclusive_row_settles_it(run, data):
    data = {"set": "repeated-tokens", "length": 2, **data}
    row = run(0.6, data=data, options={"scale": "quick"}).row
    assert (row.verdict, row.settle in row.reason, row.settle != row.command) == (
        "inconclusive",
        True,
        True,
    )
    for _ in range(2):  # Too few groups for an interval do not show how many it takes.
        options = dict(word[2:].split("=") for word in shlex.split(row.settle)[3:])
        row = run(0.6, data=data, options=options | {"size": int(options["size"])}).row
        if not row.settle:
            break
    assert row.verdict == "supported"


def test_where_no_option_gives_more_data_the_row_says_what_to_add(run):
    row = run(0.4, data={"rows": [{"prompt": f"row {n}"} for n in range(12)]}).row
    assert (row.verdict, row.settle) == ("inconclusive", "")
    assert "groups to rows." in row.reason


@pytest.mark.parametrize(
    "measure",
    [
        {"name": "logit-difference"},
        {"name": "activation-patching", "heads": "L1H1", "map": True},
        {"name": "probe", "label": "class", "folds": 2},
        {"name": "state-size"},
        {"name": "block-deletion"},
    ],
    ids=lambda measure: measure["name"],
)
def test_rows_added_to_a_table_are_all_that_the_model_is_run_on(run, monkeypatch, measure):
    rows = [{name: TABLE[name][n] for name in TABLE.columns} for n in range(8)]
    statistic = next(iter(MEASURES[measure["name"]].statistics))
    claim = {"statement": "So.", "measure": measure, "require": {statistic: {"above": -99}}}

    def measured(rows, store):
        model = claimtest.load_model("saved", store=store)
        return (
            claimtest.run_claim(claim | {"data": rows}, model, audits=False)
            .statistics[statistic]
            .value
        )

    measured(rows[:6], "warm")
    cold, prompts = measured(rows, "cold"), set()

    def spy(model, given, *rest, own, **options):
        prompts.update(model.tokenizer.decode(each[:8]) for each in given)
        return own(model, given, *rest, **options)

    for name in "capture", "intervene":
        monkeypatch.setattr(Model, name, partialmethod(spy, own=getattr(Model, name)))
    assert measured(rows, "warm") == pytest.approx(cold, abs=1e-5)
    assert {text.split()[3] for text in prompts} == {"Flo", "Gus"}


@pytest.mark.parametrize("telling", [True, False])
def test_data_that_token_counts_solve_are_blamed_and_not_the_model(telling):
    endings = {"a": "cat dog", "b": "dog cat"} if telling else {"a": "cat", "b": "dog"}
    rows = [
        {"prompt": f"w{n} {ending}", "class": side, "group": n}
        for n in range(24)
        for side, ending in endings.items()
    ]
    claim = {"statement": "So.", "data": rows, "measure": {"name": "probe", "label": "class"}}
    claim |= {"require": {"accuracy": {"above": 0.5}}, "audits": ["bag-of-tokens"]}
    (row,) = claimtest.run_claim(claim, "tiny-gpt2").audits
    assert ("these data cannot tell" in row.reason) != telling
    assert (row.verdict == "survived") == telling, row.reason


@pytest.mark.parametrize(
    ("name", "operation"), [("effect", "mean"), ("effect", "resample"), ("ablation", "mean")]
)
def test_an_early_look_makes_the_same_edit_as_a_run_on_all_the_data(name, operation):
    templates = [
        {"prompt": f"w{k} {{a}} {{b}} v{k}", "lead": "x", "competitor": "y"} for k in range(9)
    ]
    data = {"templates": templates, "slots": {"a": [*"abcdef"], "b": [*range(9)]}, "groups": 72}
    measure = {
        "effect": {"edits": {"e": {"layers": 3, "set": operation}}},
        "ablation": {"heads": "L3H1", "fill": operation},
    }[name]
    effect = {"effect": "change", "ablation": "drop"}[name]
    claim = {"statement": "So.", "data": data, "measure": {"name": name, **measure}}
    claim["require"] = {effect: {"above": -99}}
    early, whole = (
        claimtest.run_claim(claim, "tiny-gpt2", scale=scale, audits=False).per_prompt
        for scale in ("auto", "quick")
    )
    expected = dict(zip(whole["prompt"], whole[effect], strict=True))
    assert len(early["prompt"]) == 16
    assert early[effect] == pytest.approx([expected[each] for each in early["prompt"]], abs=1e-4)


def test_a_sample_keeps_the_class_that_a_vector_points_to():
    rows = [
        {"prompt": f"w{n} {'pq'[n % 2]}", "class": "pq"[n % 2], "lead": "x", "competitor": "y"}
        for n in range(40)
    ]
    claim = {"statement": "So.", "data": {"rows": rows, "sample": "auto"}, "audits": []}
    claim |= {"measure": {"name": "steering", "layers": 2}, "require": {"shift": {"above": -99}}}
    for seed in range(4):
        row = claimtest.run_claim(claim | {"seed": seed}, "tiny-gpt2", size=12).row
        assert any('toward "p"' in note for note in row.notes)


def extreme(trial, params):
    return Result({"x": exact(len(trial.data), constant=params.kept == 0)})


def lacking(trial, params):
    values = 5 + noise(trial.data["group"])
    if len(values) < 64:
        values *= np.nan if params.kept else 1 / params.kept
    return Result({"x": mean(values, trial.data["group"])})


@pytest.mark.parametrize(("kept", "verdict", "looks"), [(1, "refuted", 7), (0, "supported", 1)])
def test_a_count_waits_for_all_the_data(run, kept, verdict, looks):
    Measure("extreme", Dial, {"x": Stat("A count.")})(extreme)
    row = run(0, measure="extreme", settings={"kept": kept}, require={"x": {"below": 100}}).row
    assert (row.verdict, row.looks) == (verdict, looks)


def spiked(trial, params):
    """One passage, which no early look holds, outweighs the rest."""
    cut = passages(trial, params.passages, 48)
    values = 5 + noise(map(str, cut.prompts))
    values[0] -= 1e4 * (len(values) == 128)
    return Result({"x": mean(values, cut.groups)})


@pytest.mark.parametrize("one_look", [False, True])
def test_a_measure_that_a_rare_row_can_decide_goes_straight_to_the_cap(run, one_look):
    Measure("spiked", Cut, {"x": Stat("An energy.", none=0)}, one_look=one_look)(spiked)
    row = run(0, measure="spiked", data="state-of-the-union").row
    assert (row.looks, row.size) == (1, "128 passages" if one_look else "16 passages")
    assert (row.verdict == "supported") != one_look


def test_the_measures_of_energy_take_one_look():
    assert all(MEASURES[f"tail-{name}"].one_look for name in ("energy", "structure"))


@pytest.mark.parametrize("kept", [1, 0])
def test_what_a_few_groups_cannot_give_is_no_error(run, kept):
    Measure("lacking", Dial, {"x": Stat("A mean.")})(lacking)
    row = run(0, measure="lacking", settings={"kept": kept}).row
    assert (row.verdict, row.size) == ("supported", "64 groups")


def rival(trial, params):
    """Its variants are the better on 16 groups, and the worse on more."""
    groups, variant = trial.data["group"], params.kept != 1
    shift = trial.variation("rival").uniform(1, 2) * variant * (1 if len(groups) == 16 else -1)
    return Result({"x": mean(5 + params.lead * shift + noise(groups), groups)})


@pytest.mark.parametrize(("lead", "size"), [(1, "128 groups"), (-1, "16 groups")])
def test_a_rank_that_fails_on_few_groups_is_tested_once_more(run, lead, size):
    Measure("rival", Dial, {"x": Stat("A mean.", none=0)})(rival)
    audit = {"vary": {"kept": 0}, "expect": "outranks", "draws": 39}
    (row,) = run(lead, measure="rival", audit=audit).audits
    assert (row.verdict, row.size) == ("survived", size)


def test_a_size_is_part_of_what_a_run_is(run):
    usual, small = run(0.3).row, run(0.3, options={"scale": "full", "size": 6}).row
    for order in (usual, small), (small, usual):
        assert merge(*(Evidence(results=[row]) for row in order)).results == [usual]
    assert Baseline(Evidence(results=[usual])).change(run(0.3, options={"size": 6}).row) is None


def test_a_size_never_exceeds_what_there_is(run):
    assert run(9, measure="seeded", options={"scale": "quick", "size": 400}).row.size == "100 seeds"
    assert run(9, measure="cut", data="state-of-the-union", options={"size": 10**5}).row.looks == 1
    row = run(9, data={"rows": [{"prompt": f"row {n}"} for n in range(9)]}, options={"size": 6}).row
    assert (row.statistics["x"].n, "sample: auto" in row.notes[-1]) == (9, True)


def fragile(trial, params):
    """It is 3 on 16 groups and -3 on more. Its variant keeps half, and then stays at 9."""
    groups = trial.data["group"]
    levels = (3, 1.5) if len(groups) == 16 else (-3, 9)
    return Result({"x": mean(levels[params.kept != 1] + noise(groups + str(params.kept)), groups)})


def test_an_effect_that_turns_round_on_more_groups_survives_no_audit(run):
    Measure("fragile", Dial, {"x": Stat("A mean.", none=0)})(fragile)
    claim, row = run(0, measure="fragile", audit={"vary": {"kept": 0}, "expect": "halves"}).rows
    assert (claim.verdict, row.verdict) == ("supported", "undecided")
    assert "the claim's own x is -" in row.reason
