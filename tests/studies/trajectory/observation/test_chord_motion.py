from itertools import permutations

import numpy as np
import pytest

from claimtest.stats.vectors import unit
from claimtest.studies.trajectory.observation import paths
from claimtest.studies.trajectory.observation.chord_motion import Motion

PATH = unit(np.random.default_rng(0).normal(size=(3, 5, 6)))


def about_the_chord(path):
    return Motion(path, unit(path[:, -1] - path[:, 0]))


def test_features_are_those_of_the_steps_themselves():
    steps, chord = np.diff(PATH[0], axis=0), unit(PATH[0, -1] - PATH[0, 0])
    speed, along = np.linalg.norm(steps, axis=1), steps @ chord
    off = np.linalg.norm(steps - np.outer(along, chord), axis=1) / speed
    residual, parallel = about_the_chord(PATH).residual()[0], about_the_chord(PATH).parallel()[0]
    assert (len(residual), len(parallel)) == (10, 8)
    assert residual[[0, 1, 5, 6]] == pytest.approx(
        [off.mean(), off.max(), speed.std(), speed.max()]
    )
    assert parallel[2] == pytest.approx(along[-1] / speed[-1])
    assert parallel[4] == pytest.approx(along.clip(0).sum() / speed.sum())
    assert paths.residual(paths.gram(PATH))[0] == pytest.approx(off.mean())


def test_an_excess_is_over_the_mean_of_every_order():
    orders = [[0, *middle, 4] for middle in permutations([1, 2, 3])]
    every = np.array([about_the_chord(PATH[:, order]).residual()[:, 0] for order in orders])
    assert about_the_chord(PATH).residual()[:, 7] == pytest.approx(every[0] - every.mean(axis=0))


def test_a_step_round_the_axis_is_rotation_and_one_back_to_it_is_correction():
    # Out along y, sideways toward z, then straight back to the axis, which is x.
    points = np.array([[[0, 0, 0], [1, 1, 0], [1, 1, 0.1], [1, 0, 0]]], float)
    correction, rotation = Motion(points, np.array([[1.0, 0, 0]])).correction_and_rotation()
    assert correction[0] == pytest.approx([0, 1], abs=1e-7)
    assert rotation[0] == pytest.approx([1, 0], abs=1e-7)
