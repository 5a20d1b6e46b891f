"""What the answer loses when a direction, or the span of several, is taken out of the states."""

from functools import partial
from typing import Literal

from claimtest.language.experiments import Experiment
from claimtest.language.metrics.answers import COLUMNS
from claimtest.measures import ablation
from claimtest.measures.base import Measure, Plan, Trial
from claimtest.measures.short_forms import DirectionParams


class SubspaceParams(DirectionParams):
    fill: Literal["mean", "zero"] = "mean"
    """What the states become within the subspace. The mean is that of the training rows."""

    def subjects(self) -> list[Experiment]:
        return [self.experiment(set=self.fill, within=self.basis)]


@Measure(
    "subspace-ablation",
    SubspaceParams,
    ablation.STATISTICS,
    effect="drop",
    audits=["random-vectors", "shuffled-vectors", "zero-ablation"],
    columns=COLUMNS,
)
def subspace_ablation(trial: Trial, params: SubspaceParams) -> Plan:
    """Project a fitted direction, or the span of a file's vectors, out of held-out prompts."""
    return Plan(trial, partial(ablation.losses, trial, params.metric))
