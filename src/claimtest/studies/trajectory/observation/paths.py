"""The geometry of a path, its exact mean over all orders of its interior, and matched walks.

A path is (prompts, points, width), of unit vectors. Every metric depends only on the inner
products of its points, so each takes the Gram matrix (prompts, points, points) and an order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from math import factorial

import numpy as np

from claimtest.errors import Undecidable
from claimtest.stats.estimates import Array
from claimtest.stats.vectors import dot, unit

STILL = 1e-12
"""A step whose cosine is this close to 1 goes nowhere."""
SETTLED = 1e-7


def gram(path: Array) -> Array:
    return path @ path.transpose(0, 2, 1)


def require_chords(inner: Array, origins: Array) -> None:
    if len(closed := np.flatnonzero(inner[:, 0, -1] > 1 - STILL)):
        raise Undecidable(f"The path of {origins[closed[0]]} ends where it began, so has no chord.")


def _step_cosine(inner: Array, a: Array, b: Array, c: Array, d: Array) -> Array:
    """The cosine between the step from point a to b and that from c to d; 0 if either is zero."""

    def product(a: Array, b: Array, c: Array, d: Array) -> Array:
        return inner[:, b, d] - inner[:, b, c] - inner[:, a, d] + inner[:, a, c]

    lengths = np.sqrt((product(a, b, a, b) * product(c, d, c, d)).clip(0))
    return (product(a, b, c, d) / np.where(lengths > 0, lengths, np.inf)).clip(-1, 1)


def _toward_chord(inner: Array, start: Array, end: Array) -> Array:
    first = np.zeros_like(start)
    return _step_cosine(inner, start, end, first, first + inner.shape[1] - 1)


def _off_chord(inner: Array, start: Array, end: Array) -> Array:
    moved = inner[:, start, end] < 1 - STILL
    return moved * np.sqrt(1 - _toward_chord(inner, start, end) ** 2)


def _length_over_chord(inner: Array, start: Array, end: Array) -> Array:
    return (1 - inner[:, start, end]) / (1 - inner[:, :1, -1])


def _turn(inner: Array, before: Array, at: Array, after: Array) -> Array:
    return np.arccos(_step_cosine(inner, before, at, at, after))


@dataclass(frozen=True)
class PathMetric:
    """A term for each run of `span` consecutive points, summed or averaged along the path."""

    term: Callable[..., Array]
    span: int
    summed: bool = False

    def terms(self, inner: Array, order: Array | None = None) -> Array:
        """(prompts, runs), with the points taken in `order`."""
        order = np.arange(inner.shape[1]) if order is None else order
        return self.term(inner, *np.lib.stride_tricks.sliding_window_view(order, self.span).T)

    def __call__(self, inner: Array, order: Array | None = None) -> Array:
        terms = self.terms(inner, order)
        return terms.sum(axis=1) if self.summed else terms.mean(axis=1)

    def shuffled(self, inner: Array) -> Array:
        """The exact mean over all orders that keep both ends in place: (prompts,).

        At a given place along the path, every choice of distinct interior points is as likely.
        """
        last, span = inner.shape[1] - 1, self.span
        runs = last + 2 - span

        def expected(head: list[int], tail: list[int]) -> Array:
            free = permutations(range(1, last), span - len(head) - len(tail))
            points = np.array([[*head, *middle, *tail] for middle in free]).T
            blocks = np.array_split(inner, 1 + len(inner) * points.size // 2_000_000)
            return np.concatenate([self.term(block, *points).mean(axis=1) for block in blocks])

        total = expected([0], []) + expected([], [last])
        if runs > 2:
            total += (runs - 2) * expected([], [])
        return total if self.summed else total / runs


alignment = PathMetric(_toward_chord, 2)
"""The mean cosine between each step and the chord from the first point to the last."""
detour = PathMetric(_length_over_chord, 2, summed=True)
"""The steps' squared lengths over the chord's. Being squares, it can be under 1."""
curvature = PathMetric(_turn, 3)
"""The mean angle between consecutive steps, in radians."""
residual = PathMetric(_off_chord, 2)
"""The mean share of a step's length that lies off the chord."""


def interior_orders(points: int, draws: int, rng: np.random.Generator) -> list[Array]:
    """Orders that keep both ends: `draws` at random, or every other order if there are no more."""
    interior = np.arange(1, points - 1)
    if factorial(len(interior)) - 1 <= draws:
        middles = [np.array(middle) for middle in permutations(interior)][1:]
    else:
        middles = [rng.permutation(interior) for _ in range(draws)]
    return [np.array([0, *middle, points - 1]) for middle in middles]


def matched_walk(path: Array, rng: np.random.Generator) -> Array:
    """A walk on the sphere from the same start, with the same step angles and no memory."""
    walk = [path[:, 0]]
    for cosine in dot(path[:, :-1], path[:, 1:]).clip(-1, 1).T[..., None]:
        noise = rng.standard_normal(walk[-1].shape)
        aside = unit(noise - dot(noise, walk[-1])[:, None] * walk[-1])
        walk.append(cosine * walk[-1] + np.sqrt(1 - cosine**2) * aside)
    return np.stack(walk, axis=1)


def reordered_steps(points: Array, rng: np.random.Generator) -> Array:
    """Each prompt's own steps, summed in another order. The last, which may hold the final norm,
    stays last. The points need not be unit vectors."""
    steps = np.diff(points[:, :-1].astype(np.float64), axis=1)
    order = rng.permuted(np.tile(np.arange(steps.shape[1]), (len(points), 1)), axis=1)
    moved = points[:, :1] + np.take_along_axis(steps, order[..., None], axis=1).cumsum(axis=1)
    return np.concatenate([points[:, :1], moved, points[:, -1:]], axis=1)


def pinned_walk(inner: Array) -> Array:
    """The Gram matrix of a walk with the same step angles and the same ends, and no other memory.

    In many dimensions nearly all such walks have one Gram matrix, in which each interior point
    depends on the rest only through its two neighbours. Each is made so in turn until none moves.
    """
    count = inner.shape[1]
    for _ in range(20 * count**2):
        before = inner
        for first in (1, 2):
            inner = _redrawn(inner, np.arange(first, count - 1, 2))
        if np.abs(inner - before).max() < SETTLED:
            break
    return inner


def _redrawn(inner: Array, at: Array) -> Array:
    """Keep each point of `at` along its two neighbours, and send the rest of it somewhere new."""
    back, ahead, across = inner[:, at, at - 1], inner[:, at, at + 1], inner[:, at - 1, at + 1]
    even = (back + ahead) / (2 + 2 * across).clip(STILL)
    odd = (back - ahead) / (2 - 2 * across).clip(STILL)
    points = np.arange(inner.shape[1])
    mixing = np.zeros_like(inner)
    mixing[:, points, points] = ~np.isin(points, at)
    mixing[:, at, at - 1], mixing[:, at, at + 1] = even + odd, even - odd
    inner = mixing @ inner @ mixing.transpose(0, 2, 1)
    inner[:, at, at] = 1
    return inner


def geodesic(inner: Array) -> Array:
    """The Gram matrix of as many points, evenly spaced on the great circle between the ends."""
    angles = np.arccos(inner[:, :1, -1].clip(-1, 1)) * np.linspace(0, 1, inner.shape[1])
    return np.cos(angles[:, :, None] - angles[:, None])
