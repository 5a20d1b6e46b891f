"""The files that a user's code reads for itself, so that a stored result can follow them.

A loader may keep what it read for the next measure, so a result depends on all that its
workspace's code has read in this process. Reads that Python cannot see, on import or by compiled
code, are covered by the files whose names, or kinds, that code spells out.
"""

import ast
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from claimtest.code_digests import PACKAGE, files_under, is_library, modules_behind, workspace_of
from claimtest.digests import digest, path_digest
from claimtest.store import Store

_LARGE = 2**24

# By workspace: the state of each file and folder when it was last read, and the files written.
_read: dict[Path, dict[str, str | None]] = defaultdict(dict)
_written: dict[Path, set[str]] = defaultdict(set)


def remember(store: Store, key: str, file: str, compute: Callable[[], Any]) -> Any:
    """`compute()` through the store, and again if a file that it may have read has changed.

    `file` is the measure's own. A copy of it elsewhere may open other files by the same names.
    """
    home = _home(file) or Path(file)
    place = [str(home), str(Path.cwd())]

    def watched() -> dict[str, Any]:
        value = compute()
        states = {name: _state(name) for name in _named(Path(file).resolve(), home)} | _read[home]
        read = {name: state for name, state in states.items() if name not in _written[home]}
        return {"value": value, "read": read, "place": place}

    def current(entry: dict[str, Any]) -> bool:
        return all(entry["place"] == place and _state(n) == was for n, was in entry["read"].items())

    return store.remember(key, watched, current)["value"]


@cache
def listen() -> None:
    """Note from now on what is opened. Python cannot remove an audit hook, so one serves."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir") or isinstance(arguments[0], int):
            return
        if (home := _asker(sys._getframe().f_back)) is not None:
            name = os.path.realpath(os.fsdecode(arguments[0] or "."))
            if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                _written[home].add(name)
            else:
                _read[home][name] = _state(name)

    sys.addaudithook(hook)


def _asker(frame: FrameType | None) -> Path | None:
    """The workspace whose code asked. None if it was claimtest, an import, or only libraries."""
    while frame is not None:
        file = frame.f_code.co_filename
        if "importlib" in file or frame.f_globals.get("__name__", "").startswith("claimtest."):
            return None
        if (home := _home(file)) is not None:
            return home
        frame = frame.f_back
    return None


@cache
def _home(file: str) -> Path | None:
    path = Path(file).resolve()
    if not path.is_file() or is_library(path) or path.is_relative_to(PACKAGE):
        return None
    return None if path.is_relative_to(sys.prefix) else workspace_of(path.parent) or path


def _named(file: Path, home: Path) -> list[str]:
    """The files, anywhere in the workspace, whose names are strings in the measure's code.

    A string that names none may be part of a computed name, and stands for all with its suffix.
    """
    strings = {
        node.value
        for module in modules_behind([file])
        for node in ast.walk(ast.parse(module.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    names = {Path(text).name for text in strings}
    present = list(files_under(home))
    parts = names - {each.name for each in present}
    suffixes = {Path(f"_{part}").suffix for part in parts} - {""}
    inside = [each for each in present if each.name in names or each.suffix in suffixes]
    direct = [each for text in strings for each in (text, file.parent / text)]
    found = (os.path.realpath(each) for each in (*inside, *direct) if os.path.isfile(each))  # noqa: PTH113
    return [name for name in found if not name.endswith(".py")]


def _state(name: str) -> str | None:
    """A hash of a file's content, a large file's times, or the names in a folder.

    None if it cannot be read.
    """
    try:
        if (path := Path(name)).is_dir():
            return digest(sorted({each.name for each in path.iterdir()} - {"__pycache__"}))
        if (status := path.stat()).st_size > _LARGE:
            return digest(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return path_digest(path) if path.is_file() else None
    except OSError:
        return None
