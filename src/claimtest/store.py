"""The cache: one safetensors file an entry, with a checksum, renamed into place."""

import json
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from claimtest.digests import digest
from claimtest.errors import ClaimtestError

T = TypeVar("T")
Array = NDArray[Any]

PACK_BYTES = 2**24

_OUTLINE, _CHECKSUM = "outline", "checksum"
_NO_PACKS: dict[str, Any] = {
    "ids": np.empty(0, np.uint64),
    "pack": np.empty(0, np.intp),
    "names": [],
}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` once written, so no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        scratch.touch()
        mode = scratch.stat().st_mode  # What the umask gives. Safetensors would make it private.
        yield scratch
        scratch.chmod(mode)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """It survives a power cut too. An entry of the store need not: it has a checksum."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


class Store:
    """Holds NumPy arrays and JSON values, nested in lists and in dicts with text keys."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path(os.getenv("CLAIMTEST_STORE") or user_cache_path("claimtest"))

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.safetensors"

    def remember(
        self, key: str, compute: Callable[[], T], current: Callable[[T], bool] = lambda _: True
    ) -> T:
        """The entry under `key`, if it is `current`. Of several processes, one computes it."""
        if (found := self.read(key)) is None or not current(found):
            with self._locked(key):
                if (found := self.read(key)) is None or not current(found):
                    found = self.write(key, compute())
        return found

    def remember_each(
        self, key: str, items: Sequence[str], compute: Callable[[Array], Array]
    ) -> Array:
        """A row for each item, which is a digest. `compute` gets the places of those not stored.

        Rows are stored in packs, and the entry under `key` says which pack has each item.
        """
        ids = np.array([int(item[:16], 16) for item in items], np.uint64)
        distinct, first, inverse = np.unique(ids, return_index=True, return_inverse=True)
        rows = self._rows(key, distinct)
        if len(rows) < len(distinct):
            with self._locked(digest(key, distinct)):
                rows = self._rows(key, distinct)
                new = np.sort(first[~np.isin(distinct, np.array([*rows], np.uint64))])
                rows |= self._add_rows(key, ids[new], compute(new)) if len(new) else {}
        return np.array([rows[each] for each in distinct[inverse].tolist()])

    def _rows(self, key: str, ids: Array) -> dict[int, Array]:
        index, found = self.read(key) or _NO_PACKS, dict[int, Array]()
        for number in np.unique(index["pack"][np.isin(index["ids"], ids)]):
            # A pack that was pruned or damaged is just missing.
            if (pack := self.read(index["names"][number])) is not None:
                wanted = np.isin(pack["ids"], ids)
                found |= zip(pack["ids"][wanted].tolist(), pack["rows"][wanted], strict=True)
        return found

    def _add_rows(self, key: str, ids: Array, rows: Array) -> dict[int, Array]:
        packs = np.arange(len(ids)) * rows[0].nbytes // PACK_BYTES
        packs, names = np.unique(packs, return_inverse=True)[1], []
        for own in np.split(np.arange(len(ids)), np.flatnonzero(np.diff(packs)) + 1):
            names.append(digest(key, "pack", ids[own]))
            self.write(names[-1], {"ids": ids[own], "rows": rows[own]})
        with self._locked(key):
            index = self.read(key) or _NO_PACKS
            kept = ~np.isin(index["ids"], ids)
            joined = {
                "ids": np.concatenate([index["ids"][kept], ids]),
                "pack": np.concatenate([index["pack"][kept], packs + len(index["names"])]),
                "names": [*index["names"], *names],
            }
            self.write(key, joined)
        return dict(zip(ids.tolist(), rows, strict=True))

    def _locked(self, key: str) -> AbstractContextManager[object]:
        with self._writing():
            return FileLock(self.folder / "locks" / key).acquire()

    def read(self, key: str) -> Any:
        """The entry under `key`, or None if it is missing or damaged."""
        try:
            arrays = load_file(self.path(key))
            if arrays.pop(_CHECKSUM).tobytes() != digest(key, arrays).encode():
                return None
        except (OSError, SafetensorError, KeyError, ValueError, TypeError, AttributeError):
            return None
        value = _join(json.loads(arrays[_OUTLINE].tobytes()), arrays)
        with suppress(OSError):  # Pruning goes by last use; a read-only store is still a store.
            os.utime(self.path(key))
        return value

    def write(self, key: str, value: object) -> Any:
        """Save `value` and return it as `read` will, so a warm store changes nothing."""
        arrays: dict[str, Any] = {}
        outline = json.dumps(_split(value, arrays))
        arrays[_OUTLINE] = np.frombuffer(outline.encode(), np.uint8)
        arrays[_CHECKSUM] = np.frombuffer(digest(key, arrays).encode(), np.uint8)
        with self._writing(), replacing(self.path(key)) as scratch:
            save_file(arrays, scratch)
        return _join(json.loads(outline), arrays)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, SafetensorError) as error:
            raise ClaimtestError(
                f"cannot write to the store in {self.folder}: {error}. "
                "Free some space, or name another folder with --store=DIR."
            ) from error


def _split(value: object, arrays: dict[str, Any]) -> object:
    """Move the arrays in `value` to `arrays`, and return a JSON outline that points at them."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays[name := str(len(arrays))] = np.asarray(value, order="C")
        return {"array": name}
    if isinstance(value, np.ndarray):
        return {"text": value.tolist()}
    if isinstance(value, dict):
        return {"dict": {key: _split(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_split(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _join(outline: object, arrays: dict[str, Any]) -> Any:
    match outline:
        case {"array": name}:
            return arrays[name]
        case {"text": items}:
            return np.array(items, object)
        case {"dict": items}:
            return {key: _join(item, arrays) for key, item in items.items()}
        case list():
            return [_join(item, arrays) for item in outline]
    return outline
