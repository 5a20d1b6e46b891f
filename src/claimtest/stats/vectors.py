"""Small vector operations that many measures share. The last axis is the width."""

import numpy as np

from claimtest.stats.estimates import Array
from claimtest.stats.linear import row_space


def unit(vectors: Array) -> Array:
    """Scale to length 1, in float64. A zero vector stays zero."""
    vectors = np.asarray(vectors, np.float64)
    lengths = np.sqrt(dot(vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...d,...d->...", a, b)


def cosine(a: Array, b: Array) -> Array:
    return dot(unit(a), unit(b))


def principal_axes(rows: Array) -> tuple[Array, Array, Array]:
    """The mean, the axes (components, width) and the variance along each, largest first.

    An axis has no sign of its own, so its largest loading is made positive.
    """
    rows = np.asarray(rows, np.float64)
    centre = rows.mean(axis=0)
    centred = rows - centre
    spanning = row_space(centred)
    # Rows of low rank leave axes with no variance. QR fills those in, at right angles to the rest.
    axes = np.linalg.qr(np.pad(spanning, [(0, 0), (0, min(rows.shape) - spanning.shape[1])])).Q.T
    squares = ((centred @ axes.T) ** 2).sum(axis=0)
    signs = np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
    return centre, axes * signs, squares / max(len(rows) - 1, 1)
