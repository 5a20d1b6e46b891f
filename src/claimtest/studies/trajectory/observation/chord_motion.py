"""A path's motion along an axis and off it, summed up as features of each prompt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from claimtest.stats.estimates import Array
from claimtest.stats.vectors import dot, unit
from claimtest.studies.trajectory.observation import paths
from claimtest.studies.trajectory.stats.clusters import squared_distances

_step_mean = paths.PathMetric(lambda table, start, end: table[:, start, end], 2)
"""The mean along the path of a table (prompts, from, to)."""


def _ratio(part: Array, whole: Array) -> Array:
    return part / np.where(whole > 0, whole, np.inf)


def _excess(metric: paths.PathMetric, table: Array) -> Array:
    return metric(table) - metric.shuffled(table)


@dataclass(frozen=True)
class Motion:
    """Features are (prompts, columns). "Excess" is over the mean of all orders of the interior."""

    path: Array
    """Unit points, (prompts, points, width)."""
    axis: Array
    """A unit vector for each prompt: its chord, or a control."""

    @cached_property
    def inner(self) -> Array:
        return paths.gram(self.path)

    @cached_property
    def advance(self) -> Array:
        """How far along the axis it is from each point to each other: (prompts, from, to)."""
        place = dot(self.path, self.axis[:, None])
        return place[:, None] - place[:, :, None]

    @cached_property
    def length(self) -> Array:
        squares = squared_distances(self.inner)
        return np.sqrt(squares * (squares > 2 * paths.STILL))

    @cached_property
    def cosine(self) -> Array:
        return _ratio(self.advance, self.length).clip(-1, 1)

    @cached_property
    def offsets(self) -> Array:
        """Each point's displacement from the axis through the first: (prompts, points, width)."""
        return self.path - self.path[:, :1] - self.advance[:, 0, :, None] * self.axis[:, None]

    def residual(self) -> Array:
        """The paper's ten off-chord features: residual ratios, turns, speeds and three excesses."""
        off = (self.length > 0) * np.sqrt(1 - self.cosine**2)
        ratio, speed = _step_mean.terms(off), _step_mean.terms(self.length)
        turn = paths.curvature.terms(self.inner)
        return np.column_stack(
            [
                *(ratio.mean(axis=1), ratio.max(axis=1)),
                *(turn.sum(axis=1), turn.mean(axis=1), turn.max(axis=1)),
                *(speed.std(axis=1), speed.max(axis=1)),
                _excess(_step_mean, off),
                _excess(paths.curvature, self.inner),
                _excess(paths.detour, self.inner),
            ]
        )

    def parallel(self) -> Array:
        """The paper's eight features of the motion along the chord."""
        aligned, forward = _step_mean.terms(self.cosine), self.advance.clip(0)
        dominance = _ratio(_step_mean(forward), _step_mean(self.length))
        shuffled = _ratio(_step_mean.shuffled(forward), _step_mean.shuffled(self.length))
        return np.column_stack(
            [
                *(aligned.mean(axis=1), aligned.min(axis=1), aligned[:, -1]),
                aligned.clip(0).mean(axis=1),
                dominance,
                1 / paths.detour(self.inner),
                _excess(_step_mean, self.cosine),
                dominance - shuffled,
            ]
        )

    def projection(self) -> Array:
        """The parallel features, two of them again with no sign, and the detour."""
        dominance = _ratio(_step_mean(np.abs(self.advance)), _step_mean(self.length))
        unsigned = _step_mean(np.abs(self.cosine)), dominance
        return np.column_stack([self.parallel(), *unsigned, paths.detour(self.inner)])

    def correction_and_rotation(self) -> tuple[Array, Array]:
        """Each step after the first, off the axis: its part toward the axis, and its part round it.

        Both are shares of the step's length, (prompts, steps - 1). A step away corrects negatively.
        """
        away, step = unit(self.offsets[:, 1:-1]), np.diff(self.offsets[:, 1:], axis=1)
        correction = -dot(step, away)
        rotation = np.sqrt((dot(step, step) - correction**2).clip(0))
        speed = _step_mean.terms(self.length)[:, 1:]
        return _ratio(correction, speed), _ratio(rotation, speed)
