"""How strongly, and how often, the model prefers one answer to another."""

from dataclasses import replace

import numpy as np

from claimtest.data.table import Table
from claimtest.language.experiments import Experiment, Outcome
from claimtest.language.metrics.answers import COLUMNS, LogitDifference
from claimtest.measures.base import Measure, Plan, Result, Stat, Trial
from claimtest.measures.plans import PairingParams, Planned, reported
from claimtest.stats.estimates import Array, Estimate, share, undefined


def accuracy(scores: Array, data: Table) -> Estimate:
    """The lead is right, unless an `answer` column names the competitor or is empty."""
    right = data["answer"] if "answer" in data else data["lead"]
    sign = (right == data["lead"]).astype(int) - (right == data["competitor"])
    if len(strays := data.origins[(sign == 0) & (right != "")]):
        return undefined(f'the "answer" at {strays[0]} is neither the lead nor the competitor')
    if not sign.any():
        return undefined('the "answer" column never names the lead or the competitor')
    return share((np.sign(scores) == sign)[sign != 0], data["group"][sign != 0])


class DifferenceParams(PairingParams, Planned):
    def subjects(self) -> list[Experiment]:
        return [Experiment(metric=LogitDifference())]


@Measure(
    "logit-difference",
    DifferenceParams,
    {
        "logit_difference": Stat("Mean of log p(lead) less log p(competitor).", none=0),
        "accuracy": Stat("How often the right one of the two is the likelier.", none=0.5),
    },
    audits=["untrained", "mismatched-prompts"],
    columns=COLUMNS,
)
def logit_difference(trial: Trial, params: DifferenceParams) -> Plan:
    """Compare the probabilities of two answers after each prompt."""

    def summary(found: Outcome) -> Result:
        data, scores = found.data, found.after
        statistics = {"logit_difference": data.mean(scores), "accuracy": accuracy(scores, data)}
        return reported(trial, LogitDifference(), found, statistics, {"logit difference": scores})

    return Plan(replace(trial, data=params.paired(trial)), summary)
