"""The files that a user's measure opens for itself, so that a stored result can follow them."""

import os
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from claimtest.code_digests import PACKAGE, is_library
from claimtest.digests import path_digest
from claimtest.store import Store

# Each file that has been opened, and whether that was only ever to read it.
_opened: ContextVar[dict[str, bool] | None] = ContextVar("opened", default=None)


def remember(store: Store, key: str, home: str, compute: Callable[[], Any]) -> Any:
    """`compute()` through the store, and again if a file that it read has changed since.

    `home` is the measure's own file. A copy of it elsewhere may open other files by the same names.
    """
    place = [home, str(Path.cwd())]

    def watched() -> dict[str, Any]:
        _listen()
        opened: dict[str, bool] = {}
        token = _opened.set(opened)
        try:
            value = compute()
        finally:
            _opened.reset(token)
        read = {name: _state(name) for name, only_read in opened.items() if only_read}
        return {"value": value, "read": read, "place": place}

    def current(entry: dict[str, Any]) -> bool:
        return all(entry["place"] == place and _state(n) == was for n, was in entry["read"].items())

    return store.remember(key, watched, current)["value"]


def _state(name: str) -> str | None:
    return path_digest(Path(name)) if os.path.isfile(name) else None  # noqa: PTH113


@cache
def _listen() -> None:
    """Python cannot remove an audit hook, so there is one, which is idle outside a measure."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            name, _, flags = arguments
            if not isinstance(name, int) and _by_the_user(sys._getframe(1)):
                name = os.fsdecode(name)
                opened[name] = opened.get(name, True) and not flags & (os.O_WRONLY | os.O_RDWR)

    sys.addaudithook(hook)


def _by_the_user(frame: FrameType | None) -> bool:
    """Whether the user's code asked for it, and not claimtest, or an import."""
    while frame is not None:
        file = frame.f_code.co_filename
        if "importlib" in file or Path(file).resolve().is_relative_to(PACKAGE):
            return False
        if not file.startswith("<") and not is_library(Path(file)):
            return True
        frame = frame.f_back
    return False
