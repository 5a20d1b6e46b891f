"""Imports point only downward, and nothing outside the studies knows of one."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import by_hand
import claimtest
from claimtest.run.workspace import SHIPPED
from planted import tiny_model

PACKAGE = Path(claimtest.__file__).parent
LEVELS = [
    {"errors", "progress", "registry", "digests", "code_digests"},
    {"spec", "store"},
    {"data", "stats", "file_reads"},
    {"models"},
    {"engine"},
    {"language"},
    {"measures"},
    {"run"},
    {"report"},
    {"api", "plugin", "cli", "__init__", "__main__"},
    {"studies"},
]
LEVEL = {name: level for level, names in enumerate(LEVELS) for name in names}


def imports():
    """(the importing part, its file, the imported name), lazy ones too but not those for types."""
    for path in PACKAGE.rglob("*.py"):
        file = path.relative_to(PACKAGE)
        tree = ast.parse(path.read_text(encoding="utf-8"))
        tree.body = [
            node for node in tree.body if "if TYPE_CHECKING:" not in ast.unparse(node)[:20]
        ]
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                stem = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    yield file.with_suffix("").parts[0], file, f"{stem}{alias.name}".split(".")


def test_no_module_imports_from_a_level_above_its_own():
    upward = [
        f"{file} imports {'.'.join(name)}"
        for part, file, name in imports()
        if name[0] == "claimtest" and LEVEL.get(".".join(name[1:2]), LEVEL["api"]) > LEVEL[part]
    ]
    assert upward == []


def test_libraries_stay_in_their_own_packages():
    homes = {
        "transformers": {"models", "engine"},
        "torch": {"models", "engine"},
        "pytest": {"plugin"},
    }
    astray = [
        f"{file} imports {name[0]}"
        for part, file, name in imports()
        if homes.get(name[0], {part}).isdisjoint(file.parts[:-1] or [part])
    ]
    assert astray == []


def test_no_study_imports_another_or_anything_above_the_measures():
    for part, file, name in imports():
        if part == "studies" and name[:2] == ["claimtest", "studies"]:
            assert name[2] == file.parts[1], file
        elif part == "studies" and name[0] == "claimtest":
            assert LEVEL[name[1]] <= LEVEL["measures"], file


def test_nothing_outside_the_studies_speaks_of_a_source():
    words = re.compile(r"zhao|trajector|conductor|scaffold|dominance|readback|the paper", re.I)
    general = [
        path for path in PACKAGE.rglob("*.py") if "studies" not in path.relative_to(PACKAGE).parts
    ]
    texts = {
        path: path.read_text(encoding="utf-8")
        for path in (*general, *SHIPPED.glob("audits/*.yaml"))
    }
    assert [path.name for path, text in texts.items() if words.search(text)] == []


def test_without_the_studies_the_product_still_gives_a_verdict(new_workspace, tmp_path_factory):
    copy = tmp_path_factory.mktemp("copy")
    sources = shutil.ignore_patterns("studies", "trajectory", "conductor")
    shutil.copytree(PACKAGE, copy / "src/claimtest", ignore=sources)
    for name in "audits", "models":
        shutil.copytree(SHIPPED / name, copy / name, ignore=sources)

    def said(*words):
        alone = os.environ | {"PYTHONPATH": str(copy / "src")}
        return subprocess.check_output([sys.executable, "-m", *words], env=alone, text=True)

    listed = said("claimtest", "list")
    assert ("logit-lens" in listed, "path-alignment" in listed) == (True, False)
    assert "3 passed" in said("pytest", "claims", "-m", "tiny-gpt2")


def test_the_manuals_new_metric_and_new_place_are_one_file_each(new_workspace, tmp_path_factory):
    copy = tmp_path_factory.mktemp("copy")
    shutil.copytree(PACKAGE, copy / "src/claimtest")
    shutil.copytree(SHIPPED / "models", copy / "models")
    page = (SHIPPED / "docs/architecture.md").read_text(encoding="utf-8")
    for path, text in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S):
        (copy / "src/claimtest" / path).write_text(text)
    script = """
import claimtest
edit = claimtest.PlaceEdit(layers=[3, 7], site="mlp-input", scale=2)
print(*claimtest.effect("tiny-gpt2", ["1 2 3 4"], edit, "confidence").rows["after"])
"""
    alone = os.environ | {"PYTHONPATH": str(copy / "src")}
    found = float(subprocess.check_output([sys.executable, "-c", script], env=alone, text=True))
    doubled = [by_hand.on_output(by_hand.block(n).ln_2, lambda x, _: x.mul_(2)) for n in (3, 7)]
    expected = by_hand.run(tiny_model().tokenizer("1 2 3 4")["input_ids"], doubled)[-1].max().exp()
    assert abs(found - expected) < 1e-6
