"""Which answer each layer would give, if the model stopped there."""

import numpy as np

from claimtest.language.answers import COLUMNS, Answers, PairingParams
from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.logit_difference import accuracy
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array, mean, of_means


class LensParams(PairingParams):
    layers: Layers = "75%"
    """The layers read out. Their logit differences are averaged."""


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
def logit_lens(trial: Trial, params: LensParams) -> Result:
    """Read each layer's states through the model's own final norm and head."""
    data, every = params.paired(trial), trial.model.layers("all")
    answers, groups = Answers.of(trial.model, data), data["group"]
    scores = answers.by_layer(every)
    read, final = scores[:, trial.model.layers(params.layers)].mean(axis=1), scores[:, -1]
    curves = {"lead less competitor": scores.mean(axis=0)}
    return Result(
        {
            "logit_difference": mean(read, groups),
            "accuracy": accuracy(read, data),
            "final": mean(final, groups),
            "reached": of_means(np.divide, read, final, groups=groups),
            "settled_layer": mean(settled_layer(scores), groups),
        },
        figures=[by_layer("The logit lens", "logit difference", every, curves)],
        notes=answers.notes,
    )
