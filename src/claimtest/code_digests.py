"""A hash of all the code that a stored result can depend on."""

import ast
import inspect
import os
import sys
import sysconfig
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import distributions
from pathlib import Path

from claimtest.digests import digest

PACKAGE = Path(__file__).resolve().parent
PLUGIN = "claimtest.plugin"

_STARTED = time.time()
_STANDARD = Path(sysconfig.get_path("stdlib"))
_INSTALLED = {"site-packages", "dist-packages"}
_UNREAD = {"__pycache__", "node_modules", *_INSTALLED}


def opts_in(conftest: Path) -> bool:
    return conftest.is_file() and PLUGIN.encode() in conftest.read_bytes()


def workspace_of(place: Path) -> Path | None:
    """The nearest folder, going up, whose conftest.py turns claimtest on."""
    return next((each for each in (place, *place.parents) if opts_in(each / "conftest.py")), None)


def files_under(root: Path) -> Iterator[Path]:
    """A workspace's own files: not claimtest's, an environment's or a hidden folder's."""
    for place, folders, names in os.walk(root):
        if Path(place) == PACKAGE or "pyvenv.cfg" in names or "conda-meta" in folders:
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name not in _UNREAD]
        yield from (Path(place, name) for name in names)


def python_files(root: Path) -> Iterator[Path]:
    return (file for file in files_under(root) if file.suffix == ".py" and file.is_file())


def modules_behind(files: list[Path]) -> list[Path]:
    """`files`, and the user's own modules that they import in turn."""
    return [path for path in _reached(files, _roots(files)) if not path.is_relative_to(PACKAGE)]


def _roots(files: list[Path]) -> frozenset[Path]:
    """The folders in which a user's imports may find the user's own code."""
    searched = [Path(entry).resolve() for entry in sys.path] if files else []
    folders = (*searched, *(file.parent for file in files))
    return frozenset(folder for folder in folders if not is_library(folder))


@cache
def source_digest(function: Callable[..., object], *callers: str) -> str | None:
    """None if some of the code has no file, as in a notebook. `callers` are further files.

    Shipped code depends on the files that it imports. A user's can reach anything, by any means,
    so it depends on all the code of its workspace and on every installed library's version too.
    """
    names = {*callers, *_files_behind(function, set())}
    starts = [Path(name).resolve() for name in names if not name.startswith("<frozen")]
    if not all(start.is_file() for start in starts):
        return None
    own = [start for start in starts if not start.is_relative_to(PACKAGE)]
    users = [start for start in own if not is_library(start)]
    homes = set(filter(None, (workspace_of(start.parent) for start in users)))
    # A measure that is installed as a package can change with no new version.
    registering = [Path(name).resolve() for name in callers]
    packages = [up for each in registering for up in each.parents if up.parent.name in _INSTALLED]
    starts += [file for root in (*homes, *packages) for file in python_files(root)]
    found = _reached(starts, _roots(users))
    # After an edit the code in memory may not be that on disk, so no other process may trust it.
    edited = any(_STARTED < path.stat().st_mtime <= time.time() for path in found)
    code = sorted([path.name, each] for path, each in found.items())
    name = getattr(function, "__qualname__", "")
    return digest(name, code, _libraries() if own else [], edited and _STARTED)


def _files_behind(value: object, seen: set[int]) -> Iterator[str]:
    """Where a function is written, and all that it wraps, with or without `functools.wraps`."""
    if id(value) in seen or not callable(value) or inspect.isclass(value):
        return
    seen.add(id(value))
    inner = [*getattr(value, "__dict__", {}).values()]
    if inspect.isfunction(value):
        yield value.__code__.co_filename
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # The cell is empty.
                inner.append(cell.cell_contents)
    elif isinstance(value, partial):
        inner += [value.func, *value.args, *value.keywords.values()]
    else:
        inner.append(getattr(value, "__func__", type(value).__call__))
    for each in inner:
        yield from _files_behind(each, seen)


def is_library(path: Path) -> bool:
    return path.is_relative_to(_STANDARD) or not _INSTALLED.isdisjoint(path.parts)


def _libraries() -> list[list[str]]:
    return sorted([str(each.name), str(each.version)] for each in distributions())


def _reached(starts: Iterable[Path], roots: frozenset[Path]) -> dict[Path, str]:
    """The hash of each file, and of those that it imports from claimtest or from `roots`."""
    pending, found = list(starts), {}
    while pending:
        if (path := pending.pop()) not in found:
            found[path], imports = _parse(path.read_bytes())
            if path.is_relative_to(PACKAGE):
                pending += _own_files_named(imports, path)
            elif not is_library(path):
                pending += _files_named(imports, path, roots)
    return found


@cache
def _own_files_named(imports: frozenset[tuple[int, str]], importer: Path) -> list[Path]:
    return _files_named(imports, importer, frozenset())


@cache
def _parse(source: bytes) -> tuple[str, frozenset[tuple[int, str]]]:
    """A hash of the code without its comments or layout, and the modules that it imports."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # A draft elsewhere in the workspace must not stop a run.
        return digest(source), frozenset()
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            imports += [(node.level, f"{module}.{alias.name}") for alias in node.names]
            imports.append((node.level, module))
    return digest(ast.dump(tree)), frozenset(imports)


def _files_named(
    imports: frozenset[tuple[int, str]], importer: Path, roots: frozenset[Path]
) -> list[Path]:
    stems = []
    for level, name in imports:
        parts = name.split(".")
        if level:
            stems += [root.joinpath(*parts) for root in importer.parents[level - 1 : level]]
        elif parts[0] == "claimtest":
            stems.append(PACKAGE.joinpath(*parts[1:]))
        elif not importer.is_relative_to(PACKAGE):
            ends = range(1, len(parts) + 1)
            stems += [root.joinpath(*parts[:end]) for root in roots for end in ends]
    candidates = [path for stem in stems for path in (Path(f"{stem}.py"), stem / "__init__.py")]
    # The sites register themselves, so nothing imports their files by name.
    if any(stem.is_relative_to(sites := PACKAGE / "models/sites") for stem in stems):
        candidates += sites.glob("*.py")
    return [path for path in candidates if path.is_file()]
