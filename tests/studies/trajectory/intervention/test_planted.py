"""The shipped claims on a network whose answer is the sign of one coordinate of its state."""

import csv
from copy import deepcopy
from functools import cache
from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest
import torch

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.models.runtime import Runtime
from claimtest.run.claimfile import read_claim
from claimtest.run.runner import Job, Runner
from claimtest.run.workspace import SHIPPED, NamedCard
from claimtest.spec.card import Card
from claimtest.studies.trajectory.intervention.experiment import task_accuracy
from planted import WORKSPACE, measure, oracle, tiny_model

CLASSES = {
    "clean": "stable",
    "again": "stable",
    "conflict": "competition",
    "update": "closure",
    "override": "closure",
}
WORDS = ("w" + "".join(letters) for letters in product(ascii_lowercase, repeat=2))
ROWS = [
    {
        "group": group,
        "condition": condition,
        "class": kind,
        "prompt": f"Read {condition} {next(WORDS)}",
        "lead": "Red",
        "competitor": "Blue",
        "answer": "Blue" if kind == "closure" else "Red",
        "split": "test" if group % 2 else "train",
    }
    for group in range(64)
    for condition, kind in CLASSES.items()
]
TABLE = Table.of("planted", ROWS)
ANSWER, IDLE = 0, 1


def states(kind):
    """`true`: the classes differ along the answer's direction. `inverted`: the other way round.
    `wrong`: along an idle direction."""
    rng, classes = np.random.default_rng(0), TABLE["class"]
    planted = rng.choice([-1.0, 1.0], size=(len(TABLE), 32))
    planted[:, IDLE if kind == "wrong" else ANSWER] = np.select(
        [classes == "stable", classes == "closure"], [3, -rng.uniform(0.5, 3, len(TABLE))], 1.5
    )
    if kind == "wrong":
        planted[:, IDLE] *= 3
        planted[:, ANSWER] = -0.3
    return -planted if kind == "inverted" else planted


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @cache
    def built(kind):
        """Every block passes its input on, so a state is the last word's embedding."""
        base, folder = tiny_model("tiny-llama").reading(TABLE), tmp_path_factory.mktemp(kind)
        module = deepcopy(oracle(tiny_model("tiny-llama"))).requires_grad_(False)
        for block in module.model.layers:
            block.self_attn.o_proj.weight.zero_()
            block.mlp.down_proj.weight.zero_()
        module.model.norm.weight.fill_(1)
        module.config.tie_word_embeddings = False
        head = torch.zeros_like(module.lm_head.weight)
        head[base.answer_ids(TABLE, "lead")[0], ANSWER] = 1
        head[base.answer_ids(TABLE, "competitor")[0], ANSWER] = -1
        module.lm_head.weight = torch.nn.Parameter(head)
        last = [prompt[-1] for prompt in base.encode(TABLE)]
        module.model.embed_tokens.weight[last] = torch.tensor(states(kind), dtype=torch.float32)
        module.save_pretrained(folder)
        base.tokenizer.save_pretrained(folder)
        return Model(kind, Card(checkpoint=str(folder)), Runtime(wanted_device="cpu"))

    return built


@pytest.fixture(scope="module")
def run(build, tmp_path_factory):
    data = tmp_path_factory.mktemp("data") / "planted.csv"
    with data.open("w", newline="") as file:
        writer = csv.DictWriter(file, ROWS[0])
        writer.writeheader()
        writer.writerows(ROWS)

    def row(kind, claim, audit=None):
        model = build(kind)
        file = read_claim(SHIPPED / f"claims/trajectory/intervention/{claim}.yaml", WORKSPACE)
        runner = Runner(WORKSPACE, model.runtime, "smoke", data, all_audits=True)
        return runner.run(Job(file, NamedCard(kind, model.card), audit))

    return row


@pytest.mark.parametrize(
    ("claim", "audit", "verdict"),
    [
        ("gated-flips", None, "supported"),
        ("gated-flips", "matched-random-pushes", "survived"),
        ("gated-flips", "skipped-blocks", "survived"),
        ("gated-flips", "pooled-operator", "survived"),
        ("gated-flips", "stable-mean", "failed"),
        ("gated-flips", "keyword-gate", "failed"),
        ("gated-flips", "largest-dose", "failed"),
        ("no-damage", None, "supported"),
        ("policy-specificity", None, "supported"),
        ("policy-specificity", "signed-random-pushes", "survived"),
        ("beats-shuffled-actions", None, "supported"),
        ("beats-shuffled-both", None, "supported"),
        ("additive-failure", None, "supported"),
        ("additive-failure", "matched-length", "failed"),
        ("additive-failure", "added-precursor", "survived"),
        ("additive-failure", "matched-precursor", "failed"),
        ("additive-failure", "added-answers", "reported"),
        ("bridge-shift", None, "supported"),
        ("bridge-shift", "late-margin", "failed"),
        ("bridge-crossings", None, "supported"),
        ("bridge-crossings", "margin-alone", "failed"),
        ("margin-rises", None, "supported"),
        ("exhausted-budget", None, "supported"),
    ],
)
def test_verdicts_when_the_operator_moves_along_the_true_direction(run, claim, audit, verdict):
    row = run("true", claim, audit)
    assert row.verdict == verdict, row.reason


def test_no_loss_in_32_groups_does_not_bound_the_loss_under_a_tenth(run):
    row = run("true", "dose-reassignment")
    assert (row.verdict, row.statistics["loss"].value) == ("inconclusive", 0)
    assert row.statistics["loss"].high == pytest.approx(1 - 0.025 ** (1 / 32), abs=0.01)


def test_the_error_of_fitting_the_controller_is_in_its_intervals(build):
    small = {"class_trees": 10, "policy_trees": 8}
    found = measure("steering-specificity", build("true"), TABLE, **small).statistics["specificity"]
    assert (found.fitted_on, np.std(found.refits) > 0) == (32, True)


def test_only_the_policys_successes_are_taken_to_rise_with_its_data(build):
    small = {"class_trees": 10, "policy_trees": 8}
    found = {
        name: each.learning
        for which in ("steering-specificity", "gated-flips")
        for name, each in measure(which, build("true"), TABLE, **small).statistics.items()
    }
    assert {name for name in found if found[name] == "rises"} == {"specificity", "flip_rate"}
    assert (found["damage_rate"], found["advantage"]) == ("varies", "varies")
    assert found["task_accuracy"] is None


@pytest.mark.parametrize(("kind", "accuracy"), [("inverted", 0), ("wrong", 0.5)])
@pytest.mark.parametrize("claim", ["margin-rises", "exhausted-budget", "beats-shuffled-actions"])
def test_a_model_that_cannot_do_the_task_refutes_nothing(run, claim, kind, accuracy):
    row = run(kind, claim)
    assert (row.verdict, row.statistics["task_accuracy"].value) == ("inconclusive", accuracy)
    assert "precondition is not met: task_accuracy" in row.reason


def test_task_accuracy_weighs_stable_and_closure_prompts_alike_and_no_others():
    table = TABLE.take(np.arange(len(TABLE)) % 5 != 4)
    margin = np.select([table["condition"] == "clean", table["class"] == "closure"], [1, -1], -1)
    assert task_accuracy(margin, table).value == pytest.approx((1 / 2 + 1) / 2)


@pytest.mark.parametrize(
    ("audit", "added"),
    [(None, "means"), ("added-precursor", "precursor"), ("added-answers", "answers")],
)
def test_the_shortfall_is_that_of_the_direction_added(run, audit, added):
    found = run("true", "additive-failure", audit).statistics
    assert found["shortfall"].value == pytest.approx(
        found["operator"].value / 2 - found[added].value
    )


def test_a_wrong_direction_does_not_outrank_random_ones(run):
    assert run("wrong", "gated-flips").statistics["flips"].value == 0
    assert run("wrong", "gated-flips", "matched-random-pushes").statistics["p"].value > 0.5


@pytest.mark.parametrize("kind", ["true", "inverted"])
def test_the_answers_direction_is_added_the_way_that_raises_the_coordinate(run, kind):
    row = run(kind, "additive-failure")
    assert row.statistics["answers"].value > 0
    assert any("against the task" in note for note in row.notes) == (kind == "inverted")


def test_every_planted_flip_is_counted_as_turning_a_right_answer_wrong(run):
    found = {name: each.value for name, each in run("true", "gated-flips").statistics.items()}
    assert found["can_flip"] == found["flips"] == found["right_to_wrong"] == 64
    assert (found["damage"], found["clean_accuracy"]) == (0, 1)


def test_the_clean_twins_state_gives_its_margin(build):
    model, small = build("true"), {"class_trees": 10, "policy_trees": 8}
    result = measure("gated-flips", model, TABLE, push="clean-twin", dose="largest", **small)
    assert result.statistics["flip_rate"].value == 1


@pytest.mark.parametrize("name", ["gated-flips", "dose-reassignment"])
def test_where_no_prompt_can_flip_the_reason_says_so(build, name):
    result = measure(name, build("true"), TABLE, goal="competitor", class_trees=10, policy_trees=8)
    assert "no prompt can flip" in result.statistics["flip_rate"].undefined
    assert result.statistics["clean_accuracy"].value == 1
