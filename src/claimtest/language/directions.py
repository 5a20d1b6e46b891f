"""Directions in the states: from a file, or fitted away from the rows that they are tried on."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from claimtest.data.table import Table
from claimtest.engine import changes
from claimtest.errors import DataError, ModelError, Undecidable, shown, unknown
from claimtest.language.answers import Answers
from claimtest.language.controls import codes_of, shuffled_rows
from claimtest.language.labels import labels_in
from claimtest.language.positions import PositionParams
from claimtest.language.splits import given_split, halves_of
from claimtest.language.trial import Trial
from claimtest.models.vector_files import read_vectors
from claimtest.spec.fields import InputPath, Text
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array
from claimtest.stats.folds import Fold, grouped_folds
from claimtest.stats.refits import Halves
from claimtest.stats.vectors import unit


class DirectionParams(PositionParams):
    layers: Layers = "50%"
    """The blocks whose output is edited."""
    vector: InputPath | None = None
    """A .npy or .safetensors file. Without one, each layer's vector is fitted: the mean last-token
    state of training rows in class `toward`, less that of the others."""
    label: Text = "class"
    """For a fitted vector: the column of classes."""
    toward: Text | None = None
    """For a fitted vector: the class that it points to. By default, the first row's."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Without a `split` column, each of this many blocks of groups is fitted on the others."""
    direction: Literal["own", "random", "shuffled"] = "own"
    """In its place, at its length: a random direction, or one fitted to shuffled classes."""

    @model_validator(mode="after")
    def _fitted_or_supplied(self) -> Self:
        if self.vector and self.direction == "shuffled":
            raise ValueError("a vector from a file has no classes to shuffle")
        return self


@dataclass(frozen=True)
class Directions:
    folds: list[Fold]
    vectors: Array
    """(variants, folds, layers, vectors, width). The variants are draws, or else the claim's own
    vectors and then their refits."""
    halves: Halves
    notes: list[str]

    @property
    def rows(self) -> Array:
        """The rows to be edited and scored."""
        return np.concatenate([fold.test for fold in self.folds])

    def of_case(self, answers: Answers, repeats: int = 1) -> Array:
        """Each case's place among (variants, folds), with `repeats` cases to a variant."""
        variants, folds = self.vectors.shape[:2]
        fold = np.repeat(np.arange(folds), [len(each.test) for each in self.folds])
        return (
            folds * np.repeat(np.arange(variants), repeats)[:, None] + fold[answers.row]
        ).ravel()

    def by_case(self, answers: Answers, repeats: int = 1) -> list[changes.Lookup]:
        """For each layer, each case's one vector."""
        by_layer = np.concatenate(self.vectors).squeeze(2).swapaxes(0, 1)
        return [changes.by_case(vectors, self.of_case(answers, repeats)) for vectors in by_layer]


def directions(trial: Trial, params: DirectionParams, supplied: Array | None) -> Directions:
    """`supplied` is the file's vectors, if it has one: (vectors, width)."""
    data, layers, split = trial.data, trial.model.layers(params.layers), given_split(trial.data)
    draws = [] if params.direction == "own" else range(trial.draws) or [trial.draw]
    rngs = [trial.variation("directions", draw) for draw in draws]
    notes: list[str] = []
    if supplied is not None:
        folds = [split or Fold(every := np.arange(len(data)), every)]
        own = np.stack([supplied] * len(layers))[None]
    else:
        folds = [split] if split else grouped_folds(data["group"], params.folds, trial.rng("folds"))
        chosen, notes = _chosen(data, params)
        states = trial.model.states(trial.model.encode(data))[:, layers]
        own = mean_differences(states, chosen, folds)
    halves, vectors = Halves([], 0), own[None]
    if params.direction == "random":
        # One for all layers: independent ones would partly cancel, where the real ones add up.
        vectors = np.array([rng.standard_normal((1, 1, *own.shape[2:])) for rng in rngs])
    elif params.direction == "shuffled":
        vectors = np.array([_shuffled(states, chosen, folds, data, rng) for rng in rngs])
    elif supplied is None:
        # A difference of means is known only as well as its smaller side.
        sides = [fold.train[chosen[fold.train] == side] for fold in folds for side in (True, False)]
        fewest = min(len(set(data["group"][rows])) for rows in sides)
        halves = replace(halves_of(trial, folds, chosen), fitted_on=fewest)
        vectors = np.array([own, *(mean_differences(states, chosen, h) for h in halves.folds)])
    if params.direction != "own":
        vectors = unit(vectors) * np.linalg.norm(own, axis=-1, keepdims=True)
    return Directions(folds, vectors, halves, notes)


def mean_differences(states: Array, chosen: Array, folds: list[Fold]) -> Array:
    """In each fold's training rows, the chosen rows' mean less the others'.

    states: (rows, layers, width). Returns (folds, layers, 1, width).
    """
    weights = np.zeros((len(folds), len(states)))
    for own, fold in zip(weights, folds, strict=True):
        inside = chosen[fold.train]
        if inside.all() or not inside.any():
            raise Undecidable("A vector needs training groups both in and out of class `toward`.")
        own[fold.train] = np.where(inside, 1 / inside.sum(), -1 / (~inside).sum())
    return np.tensordot(weights, states, axes=1)[:, :, None]


def _shuffled(
    states: Array, chosen: Array, folds: list[Fold], data: Table, rng: np.random.Generator
) -> Array:
    """Classes move only among a fold's training rows, so each fold keeps both."""
    vectors = []
    for fold in folds:
        labels, own = chosen.copy(), chosen[fold.train]
        labels[fold.train] = own[shuffled_rows(own, codes_of(data["group"][fold.train]), rng)]
        vectors.append(mean_differences(states, labels, [fold])[0])
    return np.array(vectors)


def _chosen(data: Table, params: DirectionParams) -> tuple[Array, list[str]]:
    labels = labels_in(data, params.label)
    toward = params.toward or labels[0]
    if toward not in labels:
        raise DataError(f"{data.name}: {unknown(params.label, toward, labels)}")
    note = f'The vector points toward "{toward}", the class of the first row.'
    return labels == toward, [] if params.toward else [note]


def supplied_vectors(trial: Trial, path: Path | None) -> Array | None:
    if path is None:
        return None
    vectors, model = read_vectors(path), trial.model
    if vectors.shape[1] != model.shape.width:
        raise ModelError(
            f"{shown(path)} has width {vectors.shape[1]}, and {model.name} has "
            f"{model.shape.width}. Give it another vector under `override`, or leave it out with "
            "`models`."
        )
    return vectors
