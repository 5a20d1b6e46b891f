"""Linear maps fitted on training rows: standardising, principal components and ridge."""

from dataclasses import dataclass

import numpy as np

from claimtest.stats.estimates import Array

# Eigenvalues of a Gram matrix this far below the largest are rounding error.
RANK_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Linear:
    """x @ weights + intercept, from (rows, width) to (rows, ...)."""

    weights: Array
    intercept: Array

    def __call__(self, x: Array) -> Array:
        return np.tensordot(x, self.weights, axes=1) + self.intercept


@dataclass(frozen=True)
class Reduction:
    """Centres and scales columns, then keeps their leading principal components if it has axes."""

    centre: Array
    scale: Array
    axes: Array | None = None

    @classmethod
    def fit(
        cls, x: Array, *, standardise: bool = True, components: int | None = None
    ) -> "Reduction":
        """Rows of lower rank than `components` give fewer components."""
        x = np.asarray(x, np.float64)
        centre = x.mean(axis=0)
        scale = np.ones_like(centre)
        if standardise:
            spread = x.std(axis=0)
            scale = np.where(spread > RANK_TOLERANCE * np.abs(centre), spread, 1.0)
        if components is None:
            return cls(centre, scale)
        return cls(centre, scale, row_space((x - centre) / scale, components))

    def __call__(self, x: Array) -> Array:
        scaled = (x - self.centre) / self.scale
        return scaled if self.axes is None else scaled @ self.axes


def spectrum(products: Array) -> tuple[Array, Array]:
    """A covariance or Gram matrix's eigenvalues, largest first, and all their axes, one a row."""
    values, columns = np.linalg.eigh(products)
    return values[::-1].clip(0), columns.T[::-1]


def row_space(x: Array, count: int | None = None) -> Array:
    """Orthonormal axes that span the rows, (width, rank), in order of falling sum of squares.

    It works on the smaller Gram matrix, which for wide rows is several times as fast as an SVD.
    """
    wide = x.shape[1] > len(x)
    squares, axes = spectrum(x @ x.T if wide else x.T @ x)
    kept = np.flatnonzero(squares > RANK_TOLERANCE * squares.max(initial=0))[:count]
    return x.T @ (axes[kept].T / np.sqrt(squares[kept])) if wide else axes[kept].T


def ridge(x: Array, targets: Array, alpha: float) -> Linear:
    """Least squares with penalty `alpha` and a free intercept, as scikit-learn's `Ridge`.

    x: (rows, width). targets: (rows, ...). One factorisation serves every target and draw.
    """
    x, targets = np.asarray(x, np.float64), np.asarray(targets, np.float64)
    centre, level = x.mean(axis=0), targets.mean(axis=0)
    x, y = x - centre, (targets - level).reshape(len(x), -1)
    penalty = alpha * np.eye(min(x.shape))
    if x.shape[1] > len(x):
        weights = x.T @ np.linalg.solve(x @ x.T + penalty, y)
    else:
        weights = np.linalg.solve(x.T @ x + penalty, x.T @ y)
    weights = weights.reshape(x.shape[1], *targets.shape[1:])
    return Linear(weights, level - np.tensordot(centre, weights, axes=1))
