"""Estimate from gradients what patching each head would do, on prompts that differ late.

claimtest also makes one of the patches exactly, as its measure always does.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

import claimtest
from benchmarks.by_hand import blocks_of, by_hand_sides
from benchmarks.contest import Contest, Side, absolute_error
from benchmarks.names import answers_of, name_table, tokens_of
from benchmarks.prompts import Prompts
from benchmarks.setting import Setting
from claimtest.models.sites.base import child


def contests(setting: Setting) -> Iterator[Contest]:
    table = name_table(setting.sized(tiny=2, small=8, large=40))
    model = setting.model.reading(table)
    prompts, others = (tokens_of(model, table, column) for column in ("prompt", "clean"))
    edit = {"heads": f"L{model.shape.depth // 2}H0", "set": {"from": "clean"}}

    def ours() -> np.ndarray:
        found = claimtest.attribution(model, table, edit, check=0)
        return np.array([change.mean() for change in found.map.values()])

    work = partial(_by_hand, prompts, others, answers_of(model, table)[1], model.shape.heads)
    yield Contest(
        f"attribution to all heads, {len(prompts)} prompts of {len(prompts[0])} tokens",
        Side("claimtest", ours),
        by_hand_sides(setting, work, work, sorted({min(n, len(prompts)) for n in (16, 64)})),
        tolerance=1e-3,
        error=absolute_error,
        peer_target=1.2,
    )


def _by_hand(
    prompts: Prompts, others: Prompts, axes: np.ndarray, heads: int, module: Any, batch: int
) -> np.ndarray:
    """No weight takes a gradient, and only the answers' rows of the head are used."""
    mixers = [child(child(block, "attention"), "heads") for block in blocks_of(module)]

    def run(ids: Tensor) -> tuple[Tensor, list[Tensor]]:
        seen: list[Tensor] = []

        def keep(_mixer: Any, inputs: tuple[Tensor]) -> None:
            seen.append(inputs[0].requires_grad_() if torch.is_grad_enabled() else inputs[0])

        with ExitStack() as stack:
            for mixer in mixers:
                stack.enter_context(mixer.register_forward_pre_hook(keep))
            return module.base_model(ids, use_cache=False).last_hidden_state[:, -1], seen

    total = 0
    given = (
        torch.tensor(each, device=module.device).split(batch) for each in (prompts, others, axes)
    )
    for ours, theirs, axis in zip(*given, strict=True):
        with torch.no_grad():
            sources = run(theirs)[1]
        last, states = run(ours)
        slopes = torch.autograd.grad((last * axis).sum(), states)
        terms = (torch.stack(sources) - torch.stack(states).detach()) * torch.stack(slopes)
        total = total + terms.unflatten(3, (heads, -1)).sum(dim=(1, 2, 4))
    return (total / len(prompts)).flatten().cpu().numpy()
