"""What a second run does to the evidence, and what a baseline makes of a changed claim."""

import numpy as np
import pytest

from claimtest.cli import main
from claimtest.run.workspace import SHIPPED

GRAPHS = "statement: So.\ndata: relation-graphs\nmeasure: path-alignment\naudits: [untrained]\n"
REQUIRE = "require: {ratio: {above: 1}}\n"
ROWS = "prompt,lead,competitor\n" + "".join(f"line {n} of,a,b\n" for n in range(8))
OWN = "statement: So.\ndata: rows.csv\nmeasure: path-alignment\naudits: [untrained]\n" + REQUIRE


def run(lab, *options):
    return lab.run("-m", "tiny-gpt2", *options)


def kept(lab):
    return [(row["audit"], row["scale"]) for row in lab.rows()]


@pytest.mark.parametrize(
    ("keywords", "left"), [("untrained", "untrained"), ("not untrained", None)]
)
@pytest.mark.parametrize(
    "edit",
    [("claims/c.yaml", OWN.replace("1}}", "0}}")), ("claims/rows.csv", f"{ROWS}more,a,b\n")],
    ids=["claim", "data"],
)
def test_a_partial_rerun_leaves_nothing_of_the_earlier_self(lab, edit, keywords, left):
    lab.write("claims/c.yaml", OWN)
    lab.write("claims/rows.csv", ROWS)
    run(lab)
    run(lab, "-k", keywords)
    assert kept(lab) == [(None, "smoke"), ("untrained", "smoke")]
    lab.write(*edit)
    run(lab, "-k", keywords)
    assert kept(lab) == [(left, "smoke")]


@pytest.mark.parametrize("keywords", ["", "untrained"])
def test_a_smaller_run_displaces_a_larger_one_only_if_the_claim_changed(lab, keywords):
    lab.write("claims/c.yaml", GRAPHS + REQUIRE)
    run(lab, "--scale=quick")
    run(lab, "-k", keywords).stdout.fnmatch_lines(["It keeps a larger run in place of *"])
    assert kept(lab) == [(None, "quick"), ("untrained", "quick")]
    lab.write("claims/c.yaml", GRAPHS + REQUIRE.replace("1", "0"))
    run(lab)
    assert kept(lab) == [(None, "smoke"), ("untrained", "smoke")]


def test_rows_taken_out_of_a_file_are_a_change_at_any_scale(lab):
    lab.write("claims/c.yaml", OWN)
    lab.write("claims/rows.csv", ROWS)
    run(lab, "--scale=quick")
    lab.write("claims/rows.csv", ROWS.removesuffix("line 7 of,a,b\n"))
    run(lab)
    assert [row["provenance"]["rows"] for row in lab.rows()] == [7, 7]


STEER = """\
statement: So.
data: rows.csv
measure: {name: steering, vector: v.npy, dose: 1}
require: {shift: {above: 99}}
audits: [mine]
"""
CARD = (SHIPPED / "models/tiny-gpt2.yaml").read_text()
AUDIT = "question: Is it?\nvary: {direction: random}\nexpect: outranks\ndraws: 20\n"


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("claims/c.yaml", STEER.replace("99", "-99"), "thresholds moved"),
        ("claims/c.yaml", STEER.replace("dose: 1", "dose: 2"), 'parameter "dose" changed'),
        ("claims/c.yaml", STEER + "seed: 4\n", "seed changed from 0 to 4"),
        ("claims/c.yaml", STEER.replace("[mine]", "[]"), 'audit "mine" was dropped'),
        ("models/tiny-gpt2.yaml", f"{CARD}windows: {{mine: 2}}", "a window of the card"),
        ("claims/rows.csv", ROWS.replace("line 3", "row 3"), "data changed"),
        ("claims/v.npy", None, "file that a parameter names"),
        ("audits/mine.yaml", AUDIT.replace("20", "19"), "audit's settings changed"),
    ],
    ids=["threshold", "parameter", "seed", "audits", "window", "data", "vector", "draws"],
)
def test_a_change_fails_against_a_baseline_until_it_is_recorded_again(lab, file, text, said):
    for name, content in ("claims/c.yaml", STEER), ("claims/rows.csv", ROWS):
        lab.write(name, content)
    lab.write("audits/mine.yaml", AUDIT)
    np.save(lab.path / "claims/v.npy", np.arange(32.0))
    lab.run("-m", "tiny-gpt2 or tiny-qwen", "--evidence=recorded")
    lab.write("claims/c.yaml", STEER.replace("So.", "In other words."))
    assert run(lab, "--baseline=recorded").ret == 0

    if text is None:
        np.save(lab.path / file, -np.arange(32.0))
    else:
        lab.write(file, text)
    result = run(lab, "--baseline=recorded")
    result.stdout.fnmatch_lines([f"*{said}*record the baseline again*"])
    assert result.ret == main(["report", "reports/latest", "--baseline=recorded"]) == 1
    run(lab, "--evidence=recorded")
    assert run(lab, "--baseline=recorded").ret == 0


def test_what_check_notes_about_the_data_reaches_the_row(lab):
    lab.write("claims/c.yaml", OWN)
    lab.write("claims/rows.csv", f"{ROWS}Line 1 of!,A,b\n")
    run(lab)
    row = lab.rows()[0]
    assert row["statistics"]["ratio"]["n"] == 8
    assert "Each prompt counts as independent" in " ".join(row["notes"])
    assert '"lead" has "A" and "a"' in " ".join(row["notes"])
