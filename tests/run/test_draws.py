"""Identical variants are one draw. Tied values from different variants all count."""

from pathlib import Path

import pytest

import claimtest
from planted import tiny_model
from small_claims import small_claim, write_errands

MEASURE = """
import numpy as np
from claimtest import Measure, Params, Result, Stat, share, mean
pytest_plugins = ["claimtest.plugin"]

class How(Params):
    control: str = ""

@Measure("hits", How, {"x": Stat("A value.", none=0)})
def hits(trial, params):
    groups = trial.data["group"]
    if params.control == "tied":
        return Result({"x": share(trial.variation("x").random(8) < 0, groups)})
    if params.control == "fixed":
        return Result({"x": share(np.zeros(8), groups)})
    if params.control == "few":
        return Result({"x": mean(np.sin(np.arange(8) + trial.variation("x").integers(3)), groups)})
    return Result({"x": mean(5 + np.arange(8) / 10, groups)})
"""


def audited(claim, vary):
    Path("audits").mkdir()
    Path("audits/mine.yaml").write_text(f"question: Is it?\nvary: {vary}\nexpect: outranks\n")
    write_errands(Path.cwd())
    return claimtest.run_claim(claim | {"audits": ["mine"]}, tiny_model()).audits[0]


@pytest.mark.parametrize(
    ("control", "verdict", "said"),
    [
        ("tied", "survived", "0 of 50 variants"),
        ("fixed", "undecided", "only 1 different variant,"),
        ("few", "undecided", "only 3 different variants"),
    ],
)
def test_a_measure_of_ones_own(new_workspace, control, verdict, said):
    Path("conftest.py").write_text(MEASURE)
    claim = small_claim("logit-lens", measure="hits", require={"x": {"above": 1}})
    row = audited(claim, f"{{control: {control}}}")
    assert (row.verdict, said in row.reason) == (verdict, True)


@pytest.mark.parametrize("statistic", ["logit_difference", "accuracy"])
def test_a_control_that_draws_nothing_cannot_be_outranked(new_workspace, statistic):
    row = audited(small_claim("logit-lens", require={statistic: {"above": -99}}), "{layers: 0}")
    assert row.verdict == "undecided"


def test_a_dose_of_nothing_is_one_variant(new_workspace):
    row = audited(small_claim("steering"), "{dose: 0}")
    assert (row.verdict, "only 1 different" in row.reason) == ("undecided", True)
