"""The early windows of layers that the paper scans, and six features of a prompt in each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from claimtest.data.table import Table
from claimtest.errors import Undecidable
from claimtest.measures.base import Trial
from claimtest.spec.fields import Names, Number
from claimtest.spec.figures import HeatMap
from claimtest.stats.estimates import Array
from claimtest.stats.vectors import cosine
from claimtest.studies.trajectory.observation import scans
from claimtest.studies.trajectory.observation.readback import Readback, overlap

DISTANCE = 3
"""The column of the features that holds the blended distance from the clean prompt."""


class EarlyWindowParams(scans.ScanParams):
    lengths: list[Annotated[int, Field(ge=1)]] = Field([2, 3, 4, 5, 6, 8], min_length=1)
    """How many consecutive layers a window can have."""
    reach: Annotated[Number, Field(gt=0, le=1)] = 0.45
    """The share of the depth that is scanned, from the first layer."""
    rewordings: Names = Field(["rename", "permuted", "redundant", "irrelevant", "paraphrase"])
    """The conditions that say the same as the clean prompt."""


@dataclass(frozen=True)
class Window:
    k: int
    first: int
    length: int

    @property
    def layers(self) -> slice:
        return slice(self.first, self.first + self.length)

    def __str__(self) -> str:
        return f"layers {self.first}..{self.first + self.length - 1} at K = {self.k}"


def candidates(depth: int, params: EarlyWindowParams) -> list[Window]:
    count = int(params.reach * (depth - 1)) + 1
    found = [
        Window(k, first, length)
        for length in sorted(set(params.lengths))
        for first in range(count - length + 1)
        for k in dict.fromkeys(params.top_ks)
    ]
    if not found:
        raise Undecidable(f"No window fits in the first {count} of {depth} layers; raise `reach`.")
    return found


@dataclass(frozen=True)
class Scan:
    readbacks: Mapping[int, Readback]
    features: Mapping[Window, Array]
    """(prompts, 6). From the clean prompt: the distance of the mean centre, of the rows, of their
    weights, and a blend of the three. Then the mean spread and entropy."""

    def named(self) -> dict[str, Array]:
        return {str(window): features for window, features in self.features.items()}

    def centres(self, window: Window) -> Array:
        return self.readbacks[window.k].centre[:, window.layers].mean(axis=1)


def scan(trial: Trial, params: EarlyWindowParams) -> Scan:
    anchors, windows = trial.data.anchors(), candidates(trial.model.shape.depth, params)
    scanned = slice(max(window.layers.stop for window in windows))
    readbacks = {k: found[:, scanned] for k, found in scans.readbacks(trial, params).items()}
    overlaps = {k: np.array(overlap(found, found[anchors])) for k, found in readbacks.items()}

    def features(window: Window) -> Array:
        found = readbacks[window.k][:, window.layers]
        centre = found.centre.mean(axis=1)
        turn = 1 - cosine(centre, centre[anchors])
        rows, weights = 1 - overlaps[window.k][..., window.layers].mean(axis=-1)
        distance = 0.5 * turn + 0.25 * rows + 0.25 * weights
        summaries = found.spread.mean(axis=1), found.entropy.mean(axis=1)
        return np.column_stack([turn, rows, weights, distance, *summaries])

    return Scan(readbacks, {window: features(window) for window in windows})


def reworded(data: Table, params: EarlyWindowParams) -> Array:
    if not (rows := np.isin(data["condition"], params.rewordings)).any():
        raise Undecidable(f"{data.name} has none of the conditions that `rewordings` names.")
    return rows


def invariance(found: Scan, rows: Array) -> dict[Window, float]:
    """The paper's topology score of each window: 1 less the mean distance of these rows."""
    return {window: 1 - x[rows, DISTANCE].mean() for window, x in found.features.items()}


def overall(topology: float, class_f1: float, dominance_r: float) -> float:
    return 0.5 * topology + 0.8 * max(class_f1, 0) + 0.8 * max(dominance_r, 0)


def heat_map(title: str, scores: Mapping[Window, float]) -> HeatMap:
    rows = sorted({(window.k, window.length) for window in scores})
    firsts = sorted({window.first for window in scores})
    known = {window: score for window, score in scores.items() if np.isfinite(score)}
    return HeatMap(
        title=title,
        x_label="first layer",
        y_label="K, layers",
        columns=[str(first) for first in firsts],
        rows=[f"{k}, {length}" for k, length in rows],
        values=[[known.get(Window(k, first, length)) for first in firsts] for k, length in rows],
    )
