"""How strongly, and how often, the model prefers one answer to another."""

import numpy as np

from claimtest.data.table import Table
from claimtest.language.answers import COLUMNS, Answers, PairingParams
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.score_curves import sorted_scores
from claimtest.stats.estimates import Array, Estimate, mean, share, undefined


def accuracy(scores: Array, data: Table) -> Estimate:
    """The lead is right, unless an `answer` column names the competitor or is empty."""
    right = data["answer"] if "answer" in data else data["lead"]
    sign = (right == data["lead"]).astype(int) - (right == data["competitor"])
    if len(strays := data.origins[(sign == 0) & (right != "")]):
        return undefined(f'the "answer" at {strays[0]} is neither the lead nor the competitor')
    if not sign.any():
        return undefined('the "answer" column never names the lead or the competitor')
    return share((np.sign(scores) == sign)[sign != 0], data["group"][sign != 0])


@Measure(
    "logit-difference",
    PairingParams,
    {
        "logit_difference": Stat("Mean of log p(lead) less log p(competitor).", none=0),
        "accuracy": Stat("How often the right one of the two is the likelier.", none=0.5),
    },
    audits=["untrained", "mismatched-prompts"],
    columns=COLUMNS,
)
def logit_difference(trial: Trial, params: PairingParams) -> Result:
    """Compare the probabilities of two answers after each prompt."""
    data = params.paired(trial)
    answers = Answers.of(trial.model, data)
    scores = answers.unedited()
    return Result(
        {"logit_difference": mean(scores, data["group"]), "accuracy": accuracy(scores, data)},
        figures=[sorted_scores({"lead less competitor": scores})],
        notes=answers.notes,
    )
