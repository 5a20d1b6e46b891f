"""An edit to any code that a measure can reach computes it again."""

import json
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest
from safetensors.numpy import save

import claimtest
from claimtest.code_digests import source_digest
from claimtest.report.files import read_evidence
from planted import tiny_model

CLAIM = {"statement": "So.", "data": "none", "measure": "mine", "require": {"x": {"above": 0}}}
CONFTEST = """
import functools, importlib, importlib.metadata, runpy, sys, torch
from claimtest import Measure, Params, Result, Stat, exact
from safetensors.numpy import load_file
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
pytest_plugins = ["claimtest.plugin"]
sys.path.insert(0, "lib")

def plain(function):
    return lambda trial, params: function(trial, params)

@Measure("mine", Params, {{"x": Stat("A number.")}})
{decorator}
def mine(trial, params):
    return Result({{"x": exact({value})}})
"""


@pytest.fixture
def value(new_workspace, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    Path("lib").mkdir()

    def value(expression, decorator=""):
        Path("conftest.py").write_text(CONFTEST.format(decorator=decorator, value=expression))
        return claimtest.run_claim(CLAIM, tiny_model()).statistics["x"].value

    yield value
    sys.modules.pop("far_helper", None)
    sys.path_importer_cache.pop("lib", None)


@pytest.mark.parametrize("decorator", ["@torch.no_grad()", "@plain", "@functools.partial"])
def test_under_a_decorator(value, decorator):
    assert [value(1, decorator), value(2, decorator)] == [1, 2]


@pytest.mark.parametrize(
    "reach", ['importlib.import_module("far_helper").N', 'runpy.run_path("lib/far_helper.py")["N"]']
)
def test_in_a_helper_that_no_import_statement_names(value, reach):
    Path("lib/draft.py").write_text("def unfinished(")
    for number in 1, 2:
        Path("lib/far_helper.py").write_text(f"N = {number}")
        assert value(reach) == number


@pytest.mark.parametrize(
    ("name", "reach"),
    [
        ("n1.dat", 'int(open(f"lib/n{1}.dat").read())'),
        ("n.safetensors", 'load_file(Path("lib") / "n.safetensors")["n"][0]'),
        ("n3.safetensors", 'load_file(f"lib/n{3}.safetensors")["n"][0]'),
        ("n4.safetensors", 'load_file("lib/n%d.safetensors" % 4)["n"][0]'),
        (
            "n2.dat",
            'ThreadPoolExecutor().submit(lambda: int(open(f"lib/n{2}.dat").read())).result()',
        ),
    ],
)
def test_in_a_file_that_the_measure_opens_for_itself(value, name, reach):
    for number in 1, 2:
        tensors = save({"n": np.array([number])})
        Path("lib", name).write_bytes(tensors if "tensors" in name else b"%d" % number)
        assert value(reach) == number


def test_in_a_file_too_large_to_hash(value):
    for number in 1, 2:
        Path("lib/large.dat").write_bytes(bytes([number]) * (2**24 + 1))
        assert value('Path("lib/large.dat").read_bytes()[-1]') == number


def test_in_a_folder_that_the_measure_lists(value):
    for number in 1, 2:
        Path("lib", f"{number}.dat").touch()
        assert value('len(list(Path("lib").glob("*.dat")))') == number


def test_in_a_file_that_a_loader_has_kept_from_another_claim(new_workspace):
    loader = 'load = functools.cache(lambda: int(open(f"n{1}.dat").read()))\ndef plain'
    source = CONFTEST.format(decorator="", value="load()").replace("def plain", loader)
    Path("conftest.py").write_text(source)
    for seed in 0, 1:
        Path(f"claims/mine{seed}.yaml").write_text(json.dumps(CLAIM | {"seed": seed}))
    command = [sys.executable, "-m", "pytest", "claims", "-m", "tiny-gpt2", "-k", "mine"]
    for number in 1, 2:
        Path("n1.dat").write_text(str(number))
        subprocess.run([*command, "--device=cpu"], check=True)
        rows = read_evidence(Path("reports/latest")).results
        assert [row.statistics["x"].value for row in rows] == [number] * 2


def test_after_an_upgrade_of_any_library(value, tmp_path_factory, monkeypatch):
    (record := tmp_path_factory.mktemp("site-packages") / "other.dist-info").mkdir()
    monkeypatch.syspath_prepend(record.parent)
    for version in 1, 2:
        (record / "METADATA").write_text(f"Name: other\nVersion: {version}\n")
        assert value('int(importlib.metadata.version("other"))') == version


def test_every_result_is_keyed_on_peft_and_what_it_loads_with():
    assert {"peft", "accelerate", "safetensors"} <= tiny_model().runtime.versions.keys()


def test_a_notebooks_function_under_a_librarys_decorator_is_never_stored():
    cell = {}
    exec("import torch\n@torch.no_grad()\ndef score(): return 1", cell)
    assert source_digest(cell["score"]) is None


def test_a_file_edited_and_run_again_in_one_process_gets_another_digest(tmp_path):
    def digest_of(code):
        (tmp_path / "lab.py").write_text(code)
        return source_digest(run_path(str(tmp_path / "lab.py"))["score"])

    first = digest_of("def score(): return 1")
    assert digest_of("def score(): return 1  # Only a comment.") == first
    assert digest_of("def score(): return 2") != first
