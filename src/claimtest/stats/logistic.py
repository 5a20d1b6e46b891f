"""Multinomial logistic regression for many labellings of the same rows at once.

The penalised weights lie in the rows' span, so the problem is solved on their principal axes.
There the Hessian is nearly diagonal, which preconditions one L-BFGS run for each labelling. The
runs advance together, and each step is two matrix products for all of them.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from claimtest.errors import Undecidable
from claimtest.stats.estimates import Array
from claimtest.stats.linear import Linear, row_space

MEMORY = 6
MAX_STEPS = 1000
MAX_HALVINGS = 40
SUFFICIENT_DECREASE = 1e-4
# The score of a class with no training rows. Its optimum is minus infinity.
NEVER = -1e9
SMALL = 2**12
"""The most numbers in a problem whose solution is kept."""

Shape = tuple[int, ...]


def logistic(
    x: Array, labels: Array, *, c: float = 1.0, balanced: bool = True, tolerance: float = 1e-7
) -> Linear:
    """Minimise the objective of scikit-learn's `LogisticRegression(C=c)`.

    x: (rows, width). labels: codes from 0, (rows,) or (rows, draws). The result maps rows to class
    scores, (rows, classes) or (rows, draws, classes); the prediction is their argmax. A run stops
    when its next step promises less than `tolerance` of the loss.
    """
    x, labels = np.asarray(x, np.float64), np.asarray(labels, np.intp)
    if x.size + labels.size > SMALL:
        return _fitted(x, labels, c, balanced, tolerance)
    return _small(x.tobytes(), x.shape, labels.tobytes(), labels.shape, c, balanced, tolerance)


@lru_cache(maxsize=2048)
def _small(x: bytes, shape: Shape, labels: bytes, drawn: Shape, *settings: Any) -> Linear:
    """Few groups have few different halves, so the refits of a small probe often repeat."""
    given = np.frombuffer(x).reshape(shape), np.frombuffer(labels, np.intp).reshape(drawn)
    found = _fitted(*given, *settings)
    found.weights.flags.writeable = found.intercept.flags.writeable = False
    return found


def _fitted(x: Array, labels: Array, c: float, balanced: bool, tolerance: float) -> Linear:
    centre = x.mean(axis=0)
    axes = row_space(x - centre)
    design = np.column_stack([(x - centre) @ axes, np.ones(len(x))])
    squares = (design**2).sum(axis=0)
    solution = coefficients(design, squares, labels, c=c, balanced=balanced, tolerance=tolerance)
    shape = (*labels.shape[1:], solution.shape[1])
    weights = np.tensordot(axes, solution[..., :-1], axes=(1, 2)).reshape(len(centre), *shape)
    return Linear(weights, solution[..., -1].reshape(shape) - np.tensordot(centre, weights, axes=1))


def coefficients(
    design: Any,
    squares: Array,
    labels: Array,
    *,
    c: float,
    balanced: bool = True,
    tolerance: float = 1e-7,
) -> Array:
    """(draws, classes, columns), for a matrix or operator whose last column is all ones.

    `squares` is each column's sum of squares.
    """
    problem = _Problem.of(design, labels.reshape(len(labels), -1).T, c, balanced=balanced)
    solution = _minimise(problem, squares, tolerance)
    solution[..., -1] += problem.offset[..., 0]
    return solution


@dataclass(frozen=True)
class _Problem:
    """Coefficients are (draws, classes, columns), and scores (draws, classes, rows)."""

    design: Any
    """(rows, columns). The last is the intercept's."""
    wanted: Array
    """Each row's weight, at its own class."""
    weights: Array
    penalty: Array
    offset: Array

    @classmethod
    def of(cls, design: Any, labels: Array, c: float, *, balanced: bool) -> "_Problem":
        wanted = (labels[:, None] == np.arange(labels.max() + 1)[:, None]).astype(np.float64)
        sizes = wanted.sum(axis=2, keepdims=True)
        classes = np.count_nonzero(sizes, axis=1, keepdims=True)
        if balanced:
            wanted *= design.shape[0] / (classes * sizes.clip(1))
        # scikit-learn gives two classes one weight vector. Two opposite halves cost half as much.
        strength = np.where(classes == 2, 2 / c, 1 / c)
        penalty = strength * (np.arange(design.shape[1]) < design.shape[1] - 1)
        offset = np.where(sizes > 0, 0.0, NEVER)
        return cls(design, wanted, wanted.sum(axis=1, keepdims=True), penalty, offset)

    def take(self, draws: Array) -> "_Problem":
        parts = (self.wanted, self.weights, self.penalty, self.offset)
        return _Problem(self.design, *(part[draws] for part in parts))

    def loss(self, coefficients: Array, scores: Array) -> tuple[Array, Array]:
        """The loss of each draw, and the probabilities."""
        shifted = scores - scores.max(axis=1, keepdims=True)
        odds = np.exp(shifted)
        total = odds.sum(axis=1, keepdims=True)
        fit = _inner(self.weights, np.log(total)) - _inner(self.wanted, shifted)
        return fit + _inner(self.penalty * coefficients, coefficients) / 2, odds / total

    def gradient(self, coefficients: Array, chances: Array) -> Array:
        errors = self.weights * chances - self.wanted
        return _times(errors, self.design) + self.penalty * coefficients

    def curvature(self, chances: Array) -> Array:
        """The mean curvature of a row's loss along a contrast between classes."""
        _, classes, rows = chances.shape
        doubt = _inner(self.weights * chances, 1 - chances) / (rows * max(classes - 1, 1))
        return doubt + np.finfo(float).eps


def _inner(a: Array, b: Array) -> Array:
    """One inner product for each draw, shaped to broadcast: (draws, 1, 1)."""
    return np.vecdot(a.reshape(len(a), -1), b.reshape(len(b), -1))[:, None, None]


def _times(stack: Array, matrix: Any) -> Array:
    """`stack @ matrix` as one product. NumPy would do one for each draw."""
    return (stack.reshape(-1, matrix.shape[0]) @ matrix).reshape(*stack.shape[:2], -1)


def _direction(gradient: Array, inverse_diagonal: Array, history: list[list[Array]]) -> Array:
    """L-BFGS's two loops. `history` holds each step, its change in gradient, and their product."""
    direction, shares = -gradient, []
    for step, change, product in reversed(history):
        shares.append(_inner(step, direction) / product)
        direction -= shares[-1] * change
    direction *= inverse_diagonal
    if history:
        _, change, product = history[-1]
        direction *= product / _inner(change, inverse_diagonal * change)
    for (step, change, product), share in zip(history, reversed(shares), strict=True):
        direction += (share - _inner(change, direction) / product) * step
    return direction


def _minimise(problem: _Problem, squares: Array, tolerance: float) -> Array:
    solution = np.zeros((*problem.wanted.shape[:2], len(squares)))
    running: Array = np.arange(len(solution))
    point: Array = solution.copy()
    scores = np.zeros_like(problem.wanted) + problem.offset
    loss, chances = problem.loss(point, scores)
    gradient = problem.gradient(point, chances)
    history: list[list[Array]] = []
    for _ in range(MAX_STEPS):
        diagonal = problem.penalty + problem.curvature(chances) * squares
        direction = _direction(gradient, 1 / diagonal, history)
        slope = _inner(gradient, direction)
        if not (going := (-slope > tolerance * loss).ravel()).all():
            solution[running] = point
            if not going.any():
                return solution
            running, point, scores, loss, gradient, direction, slope = (
                part[going] for part in (running, point, scores, loss, gradient, direction, slope)
            )
            problem = problem.take(going)
            history = [[part[going] for part in entry] for entry in history]

        movement, length = _times(direction, problem.design.T), np.ones_like(loss)
        for _ in range(MAX_HALVINGS):
            step, moved = length * direction, scores + length * movement
            reached, chances = problem.loss(point + step, moved)
            if not (overshot := reached > loss + SUFFICIENT_DECREASE * length * slope).any():
                break
            length[overshot] /= 2
        point, scores, loss, before = point + step, moved, reached, gradient
        gradient = problem.gradient(point, chances)
        change = gradient - before
        history = [*history, [step, change, _inner(step, change)]][-MEMORY:]
    raise Undecidable(f"The logistic probe did not converge in {MAX_STEPS} steps.")
