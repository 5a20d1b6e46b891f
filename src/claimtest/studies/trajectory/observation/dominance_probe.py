"""The paper's pair of probes: a ridge for the dominance score, and a logistic one for the class."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from claimtest.errors import Undecidable
from claimtest.measures.base import Trial
from claimtest.measures.probing import (
    CLASSIFICATION,
    REGRESSION,
    Features,
    Probe,
    Probed,
    ProbeParams,
    Target,
)
from claimtest.spec.figures import Lines, Series
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array, Estimate
from claimtest.studies.trajectory.observation import margins

STATISTICS = REGRESSION | CLASSIFICATION
MOST_POINTS = 120


class DominanceProbeParams(margins.AxisParams, ProbeParams):
    decision: Layers = "decision"
    """The window whose margins give the dominance score."""


@dataclass(frozen=True)
class Dominance:
    """The margins, and the score that probes are to predict."""

    margins: margins.Margins
    layers: list[int]
    target: Target

    @classmethod
    def of(cls, trial: Trial, params: DominanceProbeParams) -> Self:
        found, layers = margins.layer_margins(trial, params), trial.model.layers(params.decision)
        if not (window := found.shift[:, layers]).any():
            raise Undecidable("No prompt's margin differs from that of its clean prompt.")
        fit = partial(margins.dominance_scores, window, trial.data["class"])
        return cls(found, layers, margins.fitted_target(fit, params, Probe(trial, params).rows))


@dataclass(frozen=True)
class ProbePair:
    score: Probed
    kind: Probed

    @classmethod
    def fit(cls, probe: Probe, features: Features, dominance: Dominance) -> Self:
        classes = probe.trial.data["class"]
        return cls(probe.regress(features, dominance.target), probe.classify(features, classes))

    @property
    def statistics(self) -> dict[str, Estimate]:
        return self.score.statistics | self.kind.statistics

    @property
    def draws(self) -> dict[str, list[float]]:
        return self.score.draws | self.kind.draws

    def scatter(self, classes: Array) -> Lines:
        """Held-out predictions of the score against its value, for the first rows."""
        held = self.score.held_out
        truth, predicted = held.truth[:MOST_POINTS, 0], held.predicted[:MOST_POINTS, 0]
        classes = classes[held.rows[:MOST_POINTS]]
        series = [
            Series(label=name, x=truth[classes == name], y=predicted[classes == name])
            for name in dict.fromkeys(classes)
        ]
        return Lines(
            title=f"Held-out predictions, first {len(truth)} prompts",
            x_label="dominance score",
            y_label="predicted",
            series=series,
            joined=False,
        )
