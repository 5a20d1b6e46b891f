"""What users stored or wrote with release 0.1.0 still works. Never edit the files in format-1/."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import claimtest
from claimtest.data.source import SETS, Request
from claimtest.measures.passages import passages
from claimtest.report import findings
from claimtest.report.baseline import Baseline
from claimtest.report.files import read_evidence, write_evidence
from claimtest.run.claimfile import read_audit, read_claim
from claimtest.run.workspace import Workspace
from planted import tiny_model

STORED = Path(__file__).with_name("format-1")
ROWS = json.loads((STORED / "evidence.json").read_text())["results"]
*NOTEBOOK, MEASURE, PROBE = re.findall(
    r"```python\n(.*?)```", (STORED / "manual.md").read_text(encoding="utf-8"), re.S
)


def leaves(value, at=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*at, key))
    else:
        yield at, value


def lost(stored, opened):
    """The stored values that `opened` lacks. It may spell one out, as a list or a mapping."""
    found = dict(leaves(opened))
    return [
        (at, value)
        for at, value in leaves(stored)
        if not any(place[: len(at)] == at and each == value for place, each in found.items())
    ]


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.yaml")), ids=lambda path: path.stem)
def test_a_claim_audit_or_card_opens_whole(path):
    workspace = Workspace(STORED)
    opened = {
        "claims": lambda: read_claim(path, workspace).claim,
        "audits": lambda: read_audit(path),
        "models": lambda: workspace.cards[path.stem].card,
    }[path.parent.name]()
    stored = yaml.safe_load(path.read_text().replace("5e1", "50"))  # YAML 1.1 has no 5e1.
    assert lost(stored, opened.model_dump(mode="json")) == []


def test_evidence_opens_whole_and_outlives_a_later_run(tmp_path):
    shutil.copy(STORED / "evidence.json", tmp_path)
    first, *_ = read_evidence(tmp_path).results
    write_evidence(tmp_path, [first.model_copy(update={"claim": "written-later"})])
    evidence = read_evidence(tmp_path)
    assert lost(ROWS, evidence.model_dump(mode="json")["results"]) == []
    assert findings.render(evidence).startswith("# ")
    assert "every-key" in (tmp_path / "evidence.html").read_text(encoding="utf-8")


def test_a_stored_claim_gives_its_stored_values_and_matches_its_baseline(new_workspace):
    shutil.copytree(STORED, new_workspace, dirs_exist_ok=True)
    found = claimtest.run_claim("claims/every-key.yaml", "small")
    baseline = Baseline(read_evidence(STORED))
    assert len(found.rows) == 4
    for row in found.rows:
        assert baseline.change(row) is None
        for name, old in baseline.match(row).statistics.items():
            assert row.statistics[name].value == pytest.approx(old.value, abs=1e-4)


def test_the_manuals_notebook_runs(new_workspace):
    names = {}
    exec("\n".join(NOTEBOOK).replace('"gpt2"', '"tiny-gpt2"'), names)
    assert (names["states"].shape, names["late"].shape) == ((2, 8, 32), (2, 3, 32))
    assert not np.allclose(names["steered"], names["scores"])
    assert not np.allclose(names["ablated"], names["scores"])
    assert names["found"].headline == "refuted"
    assert [row.claim for row in read_evidence(Path("reports/latest")).results] == ["lens"]


@pytest.mark.parametrize(
    ("measure", "statistic"), [("norm-growth", "growth"), ("mean-state-probe", "f1_skill")]
)
def test_the_manuals_measures_run(new_workspace, measure, statistic):
    Path("conftest.py").write_text(MEASURE + PROBE)
    claim = {"statement": "It runs.", "data": "relation-graphs", "measure": measure}
    found = claimtest.run_claim(claim | {"require": {statistic: {"above": -9}}}, "tiny-gpt2")
    assert found.verdict == "supported"


def test_passages_are_cut_as_the_manual_says():
    corpus = SETS["state-of-the-union"]().load(Request("smoke"))
    trial = claimtest.Trial(tiny_model().reading(corpus), corpus)
    assert passages(trial, 3, 8, "test").tokens.shape == (3, 8)
