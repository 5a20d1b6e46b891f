"""The contest over many edited variants of each prompt."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks import recipes
from benchmarks.contest import Contest, Side
from benchmarks.peers.client import OUR_PRODUCTS, peer_side
from benchmarks.peers.jobs import Sweep, Variants
from benchmarks.setting import Setting
from claimtest.engine.model import Model
from claimtest.engine.requests import Edit, Intervention, Read, Rows
from claimtest.models.network import Network


def sweep_contest(
    setting: Setting, title: str, job: Sweep, target: float, recipe_target: float | None = None
) -> Contest:
    model = setting.model
    few = replace(job, prompts=job.prompts[:1], sites=job.sites[-1:])
    ours = Side("claimtest", lambda: _ours(model, job), warm_up=lambda: _ours(model, few))
    cache = "key-value cache; " if job.last_only else ""
    rivals = [
        _recipe_side(setting, job, recipe_target),
        peer_side(setting, "TransformerLens", job, f"{cache}start_at_layer skips no block"),
        peer_side(setting, "nnsight", job, f"{cache}skips the blocks before the edit"),
        peer_side(setting, f"nnsight, {OUR_PRODUCTS}", job),
    ]
    return Contest(title, ours, rivals, tolerance=1e-4, peer_target=target, repeats=setting.repeats)


def _ours(model: Model, job: Sweep) -> np.ndarray:
    def change(site: Variants, states: Tensor, rows: Rows, _input: Tensor) -> Tensor:
        return site.apply(states[:, None], rows.case % len(site))[:, 0]

    positions, count = -1 if job.last_only else slice(None), len(job.prompts)
    interventions = [
        Intervention(
            [Edit(site.block, partial(change, site), positions, site.site)],
            np.repeat(np.arange(count), len(site)),
        )
        for site in job.sites
    ]
    results = model.intervene(job.prompts, interventions, Read([job.depth - 1]))
    return np.stack([states.reshape(count, -1, states.shape[-1]) for states in results], axis=1)


def _recipe_side(setting: Setting, job: Sweep, target: float | None) -> Side:
    """A whole forward for each case. It times one batch, of the prompt nearest the mean length."""
    network, lengths = Network(setting.subject.stock), np.array([*map(len, job.prompts)])
    index = int(np.abs(lengths - lengths.mean()).argmin())
    site, variants = job.sites[0], np.arange(recipes.BATCH)

    def edit(states: Tensor) -> Tensor:
        first = -1 if job.last_only else 0
        return torch.cat([states[:, :first], site.apply(states[:, first:], variants)], dim=1)

    @torch.no_grad()
    def run() -> Any:
        found: list[Tensor] = []
        ids = torch.tensor([job.prompts[index]] * len(variants), device=network.device)
        with (
            network.watching(site.block, site.site, edit),
            network.watching(job.depth - 1, "block", found.append),
        ):
            network.module(ids, use_cache=False)
        return found[0][:, -1].cpu().numpy()

    share = len(variants) * lengths[index] / (lengths.sum() * sum(map(len, job.sites)))
    return Side("the plain recipe", run, target, share, lambda ours: ours[index, 0, variants])
