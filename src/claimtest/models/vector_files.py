"""Read a user's vectors. Neither format can run code."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from claimtest.errors import DataError, shown

MAX_MEGABYTES = 100


def read_vectors(path: Path) -> NDArray[np.float64]:
    """The one array in a .npy or .safetensors file, as (vectors, width)."""
    where, readers = shown(path), {".npy": _npy, ".safetensors": _safetensors}
    if path.suffix.lower() not in readers or not path.is_file():
        raise DataError(f"{where}: vectors must be in a .npy or .safetensors file")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise DataError(f"{where} is over the limit of {MAX_MEGABYTES} MB")
    try:
        vectors = np.atleast_2d(readers[path.suffix.lower()](path))
    except (ValueError, TypeError, SafetensorError) as error:
        raise DataError(f"{where} does not hold one array of numbers: {error}") from error
    if vectors.ndim > 2 or not vectors.size:
        raise DataError(f"{where} has shape {vectors.shape}; expected (width,) or (vectors, width)")
    if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
        raise DataError(f"{where} holds NaN, infinity or a zero vector")
    return vectors


def _npy(path: Path) -> NDArray[np.float64]:
    # A memory map cannot hold pickled objects, nor be longer than its file.
    return np.array(np.lib.format.open_memmap(path, "r")).astype(np.float64, casting="same_kind")


def _safetensors(path: Path) -> NDArray[np.float64]:
    # Through torch, since NumPy has no bfloat16.
    with safe_open(path, framework="pt") as file:
        if len(names := file.keys()) != 1:
            raise ValueError(f"it has {len(names)} tensors")
        return file.get_tensor(names[0]).double().numpy()
