"""Every way to name a model runs it, and under one name."""

import shutil
import signal
import subprocess
import sys

import pytest

from claimtest.plugin.selection import words_in


def ran(lab):
    return [(row["claim"], row["model"], row["audit"]) for row in lab.rows()]


@pytest.mark.parametrize("expression", ["tiny-gpt2", "tiny and not (tiny-qwen or audit) and paths"])
def test_a_model_given_by_name_runs_beside_those_that_marks_select(lab, checkpoint, expression):
    lab.claim()
    lab.run(f"--model={checkpoint}", "-m", expression)
    models = {model for _, model, _ in ran(lab)}
    assert ({str(checkpoint), "tiny-gpt2"} <= models, "tiny-qwen" in models) == (True, False)


def test_the_rest_of_the_expression_still_applies_to_it(lab):
    lab.claim(audits="[untrained]")
    lab.claim("other/order")
    lab.run("--model=trained", "-m", "tiny-gpt2 and paths and not audit").assert_outcomes(
        passed=2, deselected=4
    )


def test_a_word_is_wanted_unless_it_is_negated():
    wanted = dict(words_in("a and not (b or not c) and not not d and not e"))
    assert wanted == {"a": True, "b": False, "c": True, "d": True, "e": False}


def test_one_folder_is_one_model_by_any_path(lab, checkpoint):
    lab.claim()
    folder = lab.path / "runs" / "lr=0.1"
    shutil.copytree(checkpoint, folder)
    (lab.path / "latest").symlink_to(folder)
    paths = ["runs/lr=0.1", "./runs/lr=0.1/", folder, "latest", "claims/../latest"]
    lab.run(*(f"--model={path}" for path in paths)).assert_outcomes(passed=1)
    assert ran(lab) == [("paths/order", "./runs/lr=0.1", None)]


@pytest.mark.parametrize(
    ("test", "audits"), [("trained[untrained]", ["untrained"]), ("tiny-gpt2", [None, "untrained"])]
)
def test_a_pasted_node_id_runs_with_no_other_option(lab, test, audits):
    lab.claim(audits="[untrained]", more="opt_in: slow")
    lab.pytester.runpytest_inprocess(f"claims/paths/order.yaml::{test}", "--device=cpu")
    assert ran(lab) == [("paths/order", test.partition("[")[0], audit) for audit in audits]


TERMINATING = """
import os, signal
pytest_plugins = ["claimtest.plugin"]

def pytest_runtest_call(item):
    if item.job.audit:
        os.kill(os.getpid(), signal.SIGTERM)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows cannot catch a termination")
def test_rows_finished_before_sigterm_are_written(lab):
    lab.claim(audits="[untrained]")
    lab.write("conftest.py", TERMINATING)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "claims", "-m", "tiny-gpt2"], cwd=lab.path
    )
    assert (done.returncode, ran(lab)) == (2, [("paths/order", "tiny-gpt2", None)])
