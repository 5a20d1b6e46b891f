"""Which answer each layer would give, if the model stopped there."""

from dataclasses import replace

import numpy as np

from claimtest.language.experiments import Experiment, Outcome
from claimtest.language.layer_curves import by_layer
from claimtest.language.metrics.answers import COLUMNS, LogitDifference
from claimtest.measures.base import Measure, Plan, Result, Stat, Trial, per_row
from claimtest.measures.logit_difference import accuracy
from claimtest.measures.plans import PairingParams, Planned
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array
from claimtest.stats.ratios import ratio


class LensParams(PairingParams, Planned):
    layers: Layers = "75%"
    """The layers read out. Their logit differences are averaged."""

    def subjects(self) -> list[Experiment]:
        return [Experiment(metric=LogitDifference(layers=self.layers), map="layers")]


def settled_layer(scores: Array) -> Array:
    """The first layer from which each row's preference is the output's. scores: (rows, layers)."""
    agrees = np.sign(scores) == np.sign(scores[:, -1:])
    return scores.shape[1] - np.cumprod(agrees[:, ::-1], axis=1).sum(axis=1)


@Measure(
    "logit-lens",
    LensParams,
    {
        "logit_difference": Stat("The logit difference read out of the layers.", none=0),
        "accuracy": Stat("How often that prefers the right answer.", none=0.5),
        "final": Stat("The logit difference of the model's output.", none=0),
        "reached": Stat("The layers' logit difference over the output's."),
        "settled_layer": Stat("Mean of the first layer whose preference is never reversed."),
    },
    effect="logit_difference",
    audits=["untrained", "mismatched-prompts"],
    columns=COLUMNS,
)
def logit_lens(trial: Trial, params: LensParams) -> Plan:
    """Read each layer's states through the model's own final norm and head."""

    def summary(found: Outcome) -> Result:
        data, read, scores = found.data, found.after, np.transpose([*found.map.values()])
        lens, final = data.mean(read), data.mean(scores[:, -1])
        curves = {"lead less competitor": scores.mean(axis=0)}
        return Result(
            {
                "logit_difference": lens,
                "accuracy": accuracy(read, data),
                "final": final,
                "reached": ratio(lens, final, "the output's logit difference"),
                "settled_layer": data.mean(settled_layer(scores)),
            },
            [by_layer("The logit lens", "logit difference", trial.model.layers("all"), curves)],
            found.notes,
            rows=per_row(data, lens=read, **found.map),
            map=found.map,
        )

    return Plan(replace(trial, data=params.paired(trial)), summary)
