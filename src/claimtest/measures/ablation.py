"""What the answer loses when heads, attention, MLPs or blocks are knocked out."""

from functools import partial
from typing import Literal

from claimtest.language.experiments import Experiment, Outcome
from claimtest.language.metrics.answers import COLUMNS
from claimtest.language.metrics.base import Metric
from claimtest.language.positions import Positions
from claimtest.measures.base import Measure, Plan, Result, Stat, Trial
from claimtest.measures.logit_difference import accuracy
from claimtest.measures.plans import average, only_for_logits, reported, shift
from claimtest.measures.short_forms import ComponentParams
from claimtest.spec.fields import Text
from claimtest.stats.estimates import difference
from claimtest.stats.ratios import ratio

STATISTICS = {
    "drop": Stat("The metric before the ablation, less that after it.", none=0),
    "share_lost": Stat("The drop over the metric before.", none=0),
    "accuracy_drop": Stat("The accuracy before, less that after.", none=0),
    "before": Stat("The metric before the ablation."),
    "logit_difference": Stat("The logit difference before the ablation."),
    "accuracy": Stat("The accuracy before the ablation."),
}


class AblationParams(ComponentParams):
    positions: Positions = "all"
    """The tokens edited: `all`, `last`, numbers, a range such as `1..-1`, or `{of: COLUMN}`."""
    fill: Literal["mean", "zero"] | None = None
    """What a component outputs instead. By default its mean; a whole block is always skipped."""
    mean_over: Text = "prompt"
    """The column of prompts that the mean is taken over: in the training rows, if the data
    have a split. Each position has its own, among rows of one `template`, or else of one length."""

    def subjects(self) -> list[Experiment]:
        if self.heads or self.site != "block":
            return self.setting("zero" if self.fill == "zero" else {"mean": self.mean_over})
        if self.fill:
            raise ValueError('a whole block is skipped, so it takes no "fill"; name a "site"')
        return self.setting("input")


def losses(trial: Trial, metric: Metric, found: Outcome) -> Result:
    data, before, after = found.data, found.before, found.after
    divisor = f"the {metric.name.replace('-', ' ')} before the ablation"
    instead = "Use `drop`, or prompts that the model gets right."
    statistics = {
        "drop": shift(metric, data, after, before),
        "share_lost": ratio(data.mean(before - after), data.mean(before), divisor, instead),
        "before": average(metric, data, before),
    } | only_for_logits(
        metric,
        accuracy_drop=lambda: difference(accuracy(before, data), accuracy(after, data)),
        logit_difference=lambda: data.mean(before),
        accuracy=lambda: accuracy(before, data),
    )
    rows = {"drop": before - after, "before": before, "ablated": after}
    return reported(trial, metric, found, statistics, rows, lambda own: before - own)


@Measure(
    "ablation",
    AblationParams,
    STATISTICS,
    effect="drop",
    audits=["random-components", "zero-ablation"],
    columns=COLUMNS,
)
def ablation(trial: Trial, params: AblationParams) -> Plan:
    """Knock components out, and see how much of the metric goes with them."""
    return Plan(trial, partial(losses, trial, params.metric))
