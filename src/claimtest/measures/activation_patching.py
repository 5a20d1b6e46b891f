"""How much of the difference between two prompts some components carry."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from claimtest.errors import DataError
from claimtest.language import replacing
from claimtest.language.answers import COLUMNS, Answers
from claimtest.language.components import Circuit, ComponentParams
from claimtest.language.positions import Mention, Positions, locate
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.score_curves import sorted_scores
from claimtest.measures.variants import Estimates, first_and_draws
from claimtest.stats.estimates import Array, mean, of_means


class PatchingParams(ComponentParams):
    patch: Literal["restore", "corrupt"] = "restore"
    """`restore` puts the prompt's states into the corrupted run; `corrupt` does the reverse."""


def aligned(positions: Positions, clean: Answers, corrupted: Answers) -> list[list[list[int]]]:
    """The positions in the clean sequences, and those in the corrupted ones that match them."""
    by_token = isinstance(positions, Mention)
    pairs = zip(clean.data.origins, clean.prompts, corrupted.prompts, strict=True)
    own = locate(positions, clean)
    other = own if by_token else locate(positions, corrupted)
    unmatched = {row for row, a, b in zip(clean.row, own, other, strict=False) if len(a) != len(b)}
    for row, (origin, a, b) in enumerate(pairs):
        if row in unmatched or (by_token and len(a) != len(b)):
            raise DataError(
                f"{origin}: the prompt has {len(a)} tokens and the corrupted one {len(b)}, so "
                "the positions do not line up; reword one, or patch at `last` or by number"
            )
    return [own, other]


def patched_scores(clean: Answers, params: PatchingParams, circuits: Sequence[Circuit]) -> Array:
    runs = [clean, _corrupted(clean)]
    step = 1 if params.patch == "restore" else -1
    (source, target), (read, written) = runs[::step], aligned(params.positions, *runs)[::step]
    fill = replacing.copying(source, read, written, replacing.blocks_by_site(circuits))
    frozen = params.attention == "frozen"
    return replacing.replaced_scores(target, circuits, fill, written, frozen=frozen)


def _corrupted(clean: Answers) -> Answers:
    return Answers.of(clean.model, clean.data.with_column("prompt", clean.data["corrupted"]))


@Measure(
    "activation-patching",
    PatchingParams,
    {
        "effect": Stat("How far the patch moves the logit difference toward its source's.", none=0),
        "share": Stat("The effect over the gap.", none=0),
        "gap": Stat("The prompt's logit difference less the corrupted prompt's."),
    },
    effect="effect",
    audits=["random-components", "reverse-patch"],
    columns=(*COLUMNS, "corrupted"),
)
def activation_patching(trial: Trial, params: PatchingParams) -> Result:
    """Copy components' states between the run on each prompt and that on its corrupted twin."""
    model, groups = trial.model, trial.data["group"]
    answers, circuits = params.prepared(trial)
    clean, corrupted = answers.unedited(), _corrupted(answers).unedited()
    parts = (Answers.of(model, trial.data.take(rows)) for rows in replacing.parts(len(groups)))
    patched = np.hstack([patched_scores(part, params, circuits) for part in parts])
    effects = patched - corrupted if params.patch == "restore" else clean - patched
    gap = clean - corrupted

    def summary(effect: Array) -> Estimates:
        return {
            "effect": mean(effect, groups),
            "share": of_means(np.divide, effect, gap, groups=groups),
            "gap": mean(gap, groups),
        }

    statistics, draws = first_and_draws(summary, effects, drawn=params.components == "random")
    shown = sorted_scores({"clean": clean, "corrupted": corrupted, "patched": patched[0]})
    figures = params.figures(model, effects.mean(axis=1), "effect")
    return Result(statistics, [shown, *figures], answers.notes, draws)
