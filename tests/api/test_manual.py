import re
from pathlib import Path

import numpy as np
import pytest

import claimtest
from claimtest import ClaimtestError, Edit
from claimtest.cli import main
from claimtest.report.files import read_evidence
from planted import plain_forward, tiny_model

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
*EXAMPLES, SHORT, LONG = re.findall(r"```python\n(.*?)```", PAGE, re.S)
PROMPTS = ["One two", "One two three"]
CLAIM = {
    "statement": "A claim.",
    "data": "claims/agreement.csv",
    "measure": "logit-difference",
    "require": {"logit_difference": {"above": np.float32(100)}},
}


def plain(prompt):
    return plain_forward(tiny_model(), tiny_model().tokenizer(prompt)["input_ids"])


def test_every_public_name_is_there():
    assert sorted(claimtest._HOMES) == sorted(claimtest.__all__)
    assert all(getattr(claimtest, name) is not None for name in dir(claimtest))
    assert not hasattr(claimtest, "nothing")


def test_states_and_logits_are_those_of_a_plain_forward():
    states = claimtest.capture(tiny_model(), PROMPTS, "2..3", position=1)
    logits = claimtest.logits(tiny_model(), PROMPTS)
    for row, (hidden, output) in enumerate(map(plain, PROMPTS)):
        np.testing.assert_allclose(states[row], hidden[1, 2:4], atol=1e-4)
        np.testing.assert_allclose(logits[row], output[-1], atol=1e-4)


def test_patching_in_another_prompts_last_state_gives_its_logits():
    other = claimtest.capture(tiny_model(), PROMPTS[1], "last")[0, 0]
    patched = claimtest.logits(tiny_model(), PROMPTS[0], edits=[Edit(7, claimtest.replace(other))])
    np.testing.assert_allclose(patched[0], plain(PROMPTS[1])[1][-1], atol=1e-4)


def test_the_manuals_examples_run(new_workspace):
    names = {}
    exec("\n".join(EXAMPLES).replace('"gpt2"', '"tiny-gpt2"'), names)
    assert names["states"].shape == (2, 8, 32)
    assert not np.allclose(names["steered"], names["scores"])
    found = names["found"]
    assert (found.verdict, len(found.audits)) == ("refuted", 2)
    assert "needs above 1" in repr(found)
    assert "| **agreement** | refuted |" in found._repr_markdown_()
    assert found.records()[0]["value"] == found.statistics["logit_difference"].value
    assert [row.claim for row in read_evidence(Path("reports/latest")).results] == ["lens"]


def test_a_mapping_is_judged_as_its_file_would_be(new_workspace):
    mapped = claimtest.run_claim(CLAIM, tiny_model(), audits=False)
    filed = claimtest.run_claim("claims/agreement.yaml", "tiny-gpt2", audits=False)
    assert mapped.statistics == filed.statistics
    assert (mapped.verdict, mapped.row.command) == ("refuted", "")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"measure": "logit-diference"}, '^unknown measure "logit-diference"; did you mean'),
        ({"models": "gpt2"}, "does not run on tiny-gpt2"),
        ({"measure": {"name": "logit-lens", "layers": 40}}, "within 0..7"),
    ],
)
def test_a_claim_that_cannot_run_raises(new_workspace, change, cause):
    with pytest.raises(ClaimtestError, match=cause):
        claimtest.run_claim(CLAIM | change, tiny_model())


@pytest.mark.parametrize(
    ("text", "name"), [(SHORT, "norm_growth"), (LONG, "growth")], ids=["short", "long"]
)
def test_the_manuals_measure_is_seen_by_the_commands_and_is_right(
    new_workspace, capsys, text, name
):
    Path("conftest.py").write_text(text)
    assert [main(words.split()) for words in ("new norm-growth", "check", "schema")] == [0, 0, 0]
    assert '"const": "norm-growth"' in capsys.readouterr().out
    Path("claims/norm-growth.csv").write_text("prompt\n1 2 3\n")
    norms = np.linalg.norm(plain("1 2 3")[0][-1], axis=-1)
    found = claimtest.run_claim("claims/norm-growth.yaml", tiny_model())
    assert found.statistics[name].value == pytest.approx(np.log(norms[6] / norms[2]), abs=1e-5)


COUNTING = """
from claimtest import Measure, Params, Result, Stat, exact
from lab import constants

pytest_plugins = ["claimtest.plugin"]

@Measure("mine", Params, {"x": Stat("A number.")})
def mine(trial, params):
    with open("calls", "a") as calls:
        calls.write(".")
    return Result({"x": exact(constants.FACTOR * 3)})
"""


def test_editing_a_measure_or_a_module_that_it_imports_computes_it_again(new_workspace):
    claim = CLAIM | {"measure": "mine", "require": {"x": {"above": 0}}}
    Path("lab").mkdir()

    def value_and_calls(conftest, constants):
        Path("conftest.py").write_text(conftest)
        Path("lab/constants.py").write_text(constants)
        found = claimtest.run_claim(claim, tiny_model())
        return found.statistics["x"].value, len(Path("calls").read_text())

    assert value_and_calls(COUNTING, "FACTOR = 1") == (3, 1)
    assert value_and_calls(f"{COUNTING}# A comment.", "FACTOR = 1") == (3, 1)
    assert value_and_calls(COUNTING, "FACTOR = 2") == (6, 2)
    assert value_and_calls(COUNTING.replace("* 3", "* 5"), "FACTOR = 2") == (10, 3)
