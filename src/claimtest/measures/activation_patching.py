"""How much of the difference between two prompts some components carry."""

from dataclasses import replace
from functools import cache
from typing import Literal

from claimtest.language.experiments import Experiment, Outcome
from claimtest.language.metrics.answers import COLUMNS
from claimtest.language.outcomes import carry_out
from claimtest.language.positions import Mention, reading
from claimtest.measures.base import Measure, Plan, Result, Stat, Trial
from claimtest.measures.plans import reported, shift
from claimtest.measures.short_forms import ComponentParams
from claimtest.stats.estimates import Array
from claimtest.stats.ratios import ratio

CLEAN = "uncorrupted"


class PatchingParams(ComponentParams):
    patch: Literal["restore", "corrupt"] = "restore"
    """`restore` puts the prompt's states into the corrupted run; `corrupt` does the reverse."""

    def subjects(self) -> list[Experiment]:
        if self.metric.compares:
            raise ValueError(f"the two prompts have no gap in {self.metric.name}; use `effect`")
        if self.patch == "corrupt":
            return self.setting({"from": "corrupted"})
        at = self.positions
        at = at.model_copy(update={"in_": at.in_ or CLEAN}) if isinstance(at, Mention) else at
        return self.setting({"from": CLEAN}, positions=at)


@Measure(
    "activation-patching",
    PatchingParams,
    {
        "effect": Stat("How far the patch moves the metric toward its source's.", none=0),
        "share": Stat("The effect over the gap.", none=0),
        "gap": Stat("The prompt's metric less the corrupted prompt's."),
    },
    effect="effect",
    audits=["random-components", "reverse-patch"],
    columns=(*COLUMNS, "corrupted"),
)
def activation_patching(trial: Trial, params: PatchingParams) -> Plan:
    """Copy components' states between the run on each prompt and that on its corrupted twin."""
    metric, data, sign = params.metric, trial.data, 1 if params.patch == "restore" else -1
    twin = replace(trial, data=reading(data.with_column(CLEAN, data["prompt"]), "corrupted"))
    source, target = (trial, twin)[::sign]

    @cache
    def of_source() -> Array:
        return carry_out(source, [Experiment(metric=metric)])[0][0][0].after

    def summary(found: Outcome) -> Result:
        clean, corrupted = (of_source(), found.before)[::sign]
        effects, gaps = sign * (found.after - found.before), clean - corrupted
        statistics = {
            "effect": shift(metric, data, *(found.before, found.after)[::sign]),
            "share": ratio(data.mean(effects), data.mean(gaps), "the gap", "Use `effect`."),
            "gap": shift(metric, data, corrupted, clean),
        }
        rows = {"effect": effects, "clean": clean, "corrupted": corrupted, "patched": found.after}
        found = replace(found, data=data)
        return reported(
            trial, metric, found, statistics, rows, lambda own: sign * (own - found.before)
        )

    return Plan(target, summary)
