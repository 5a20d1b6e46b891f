"""Open a workspace without pytest: find its conftest.py, and import it for its measures."""

import os
import sys
import time
import traceback
from importlib import invalidate_caches
from importlib.util import cache_from_source, module_from_spec, spec_from_file_location
from pathlib import Path

import psutil

from claimtest.code_digests import python_files, source_digest, workspace_of
from claimtest.digests import digest
from claimtest.errors import FileError, Problem
from claimtest.run.workspace import Workspace

_opened: dict[Path, float] = {}


def open_workspace(start: Path) -> Workspace:
    """The workspace that holds `start`. Outside any, the working folder stands in for one.

    Its code is imported afresh each time, so that a notebook runs a measure as it now stands.
    """
    source_digest.cache_clear()
    root = workspace_of(start.resolve()) or workspace_of(Path.cwd())
    if root is None:
        return Workspace(Path.cwd())
    _forget_if_edited(root)
    for conftest in [root / "conftest.py", *sorted(root.glob("claims/**/conftest.py"))]:
        _import(conftest)
    return Workspace(root)


def _import(conftest: Path) -> None:
    spec = spec_from_file_location(f"conftest_{digest(str(conftest))}", conftest)
    assert spec is not None
    folder = str(conftest.parent)
    sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]  # As pytest does.
    sys.modules[spec.name] = module = module_from_spec(spec)
    try:
        # Python's cache of bytecode misses an edit that keeps the size, within one second.
        exec(compile(conftest.read_bytes(), conftest, "exec"), vars(module))
    except Exception as error:
        raise FileError([_problem(error, conftest)]) from error


def _forget_if_edited(root: Path) -> None:
    """Old code left in memory would have its results stored under the new code's hash."""
    since, _opened[root] = _opened.get(root, psutil.Process().create_time()), time.time()
    own = {str(file) for file in python_files(root)}
    local = {
        name: Path(file)
        for name, module in list(sys.modules.items())
        if name != "__main__" and (file := _file_of(module)) in own
        if not name.startswith("conftest")
    }
    edited = [file for file in local.values() if file.stat().st_mtime > since]
    for path in edited:
        Path(cache_from_source(str(path))).unlink(missing_ok=True)
    if edited:
        packages = {name.partition(".")[0] for name in local}
        for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
            del sys.modules[name]
    invalidate_caches()


def _file_of(module: object) -> str:
    # Asking a lazy module for an attribute that it lacks would import it.
    return os.path.normpath(getattr(module, "__dict__", {}).get("__file__") or "")


def _problem(error: Exception, conftest: Path) -> Problem:
    if isinstance(error, SyntaxError) and error.filename:
        return Problem(Path(error.filename), error.lineno or 1, f"not valid Python: {error.msg}")
    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in frames if frame.filename == str(conftest)), None)
    return Problem(conftest, line or 1, f"{type(error).__name__}: {error}")
