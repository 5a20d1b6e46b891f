"""Run many edited variants of each prompt, recomputing only what an edit can reach.

A pack's unedited pass keeps its keys, values and block outputs. Each case is then a branch of
that tree, from its first edited position and its first edited block. Packs are run one by one,
so memory does not grow with the number of cases.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimtest.engine import plain
from claimtest.engine.memory import Mismatch, succeeds
from claimtest.engine.requests import Intervention, Read, Rows
from claimtest.engine.tree.branches import Branches
from claimtest.engine.tree.kept_passes import Pass
from claimtest.engine.tree.packing import grow_tree
from claimtest.engine.tree.passes import Passes
from claimtest.models.network import Network
from claimtest.models.precision import LONG, agree, in_float32
from claimtest.spec.tokens import Tokens


def intervene(
    network: Network, prompts: Sequence[Tokens], interventions: Sequence[Intervention], read: Read
) -> list[NDArray[Any]]:
    """For each intervention, what `read` names, case by case and then position by position."""
    runs = checked_cases(network, prompts, interventions, read)

    def finish(done: Pass) -> None:
        for run in runs:
            run.finish(done)

    over_passes(runs, finish)
    return [run.results.array for run in runs]


def over_passes(runs: Sequence[Branches], work: Callable[[Pass], None]) -> None:
    """Do `work` on each of the unedited passes that `runs` branch from."""
    if runs:
        _passes(runs, runs[0].prompts, runs[0].read).run(
            lambda done, *_: work(done), min(run.lowest for run in runs)
        )


def _passes(runs: Sequence[Branches], prompts: Sequence[Tokens], read: Read) -> Passes:
    spots = {spot for run in runs for spot in run.spots}
    return Passes(runs[0].network, prompts, read, keep_from=0, spots=spots)


def checked_cases(
    network: Network, prompts: Sequence[Tokens], interventions: Sequence[Intervention], read: Read
) -> list[Branches]:
    """The cases of each intervention. Raises `Mismatch` if branches would be wrong.

    A branch is wrong where blocks share keys, or mix tokens by other means than attention.
    """
    runs = [Branches(network, prompts, intervention, read) for intervention in interventions]
    prompt = max(prompts, key=len)
    reach = len(prompt), max(read.layers)
    kinds = {" ".join([f"from {run.start}", *(s for _, s in run.spots)]): run for run in runs}
    new = {kind: run for kind, run in kinds.items() if not network.has_checked(kind, reach)}
    if new:
        with in_float32(network.half):
            right = succeeds(
                partial(_branches_agree, prompt, sorted(new.values(), key=lambda r: r.start))
            )
        if not right:
            raise Mismatch
        for kind in new:
            network.mark_checked(kind, reach)
    return runs


def _branches_agree(prompt: Tokens, runs: list[Branches]) -> bool:
    """Try each run's places on one prompt, with edits of our own: a user's may be random."""
    network, read, last = runs[0].network, runs[0].read, len(prompt) - 1
    tree = Pass(np.array([0]), grow_tree([prompt]))
    places = np.array([min(1, last), last])
    early, late = _passes(runs, [prompt], Read(read.layers, -1, read.site)).forward(tree, places)

    def nudged(run: Branches, dose: float, at: int, until: int) -> tuple[Intervention, Read]:
        def nudge(states: Tensor, _rows: Rows, _input: Tensor) -> Tensor:
            return states + dose * states.roll(1, -1)

        edits = [replace(edit, change=nudge, positions=at) for edit in run.edits]
        return Intervention(edits), Read(read.layers, until, read.site)

    def branched(intervention: Intervention, read: Read) -> Tensor:
        (cases := Branches(network, [prompt], intervention, read)).finish(tree)
        return torch.from_numpy(cases.results.array[0])

    first, *others = runs
    edit, end = nudged(first, 0.5, max(last - 1, 0), last)
    pairs = [
        (
            branched(edit, end),
            torch.from_numpy(plain.intervene(network, [prompt], [edit], end)[0][0]),
        ),
        (branched(*nudged(first, 0, int(places[0]), int(places[0]))), early),
        *((branched(*nudged(run, 0, last, last)), late) for run in others),
    ]
    return all(agree(found, expected, LONG) for found, expected in pairs)
