"""Imports point only downward, and only the engine knows transformers."""

import ast
from pathlib import Path

import claimtest

PACKAGE = Path(claimtest.__file__).parent
LEVELS = [
    {"errors", "progress", "registry", "digests", "code_digests"},
    {"spec", "store"},
    {"data", "stats", "file_reads"},
    {"engine"},
    {"measures"},
    {"run"},
    {"report"},
    {"api", "plugin", "cli", "__init__", "__main__"},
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
        if name[0] == "claimtest" and LEVEL.get(".".join(name[1:2]), len(LEVELS) - 1) > LEVEL[part]
    ]
    assert upward == []


def test_libraries_stay_in_their_own_packages():
    homes = {"transformers": {"engine"}, "torch": {"engine", "api"}, "pytest": {"plugin"}}
    astray = [
        f"{file} imports {name[0]}"
        for part, file, name in imports()
        if part not in homes.get(name[0], {part})
    ]
    assert astray == []
