"""Every block's state at the last token of the paper's kind of prompts."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import states
from benchmarks.contest import Contest
from benchmarks.matmul import matmul_share
from benchmarks.peers.client import peer_side, peer_sides
from benchmarks.peers.jobs import LastStates
from benchmarks.prompts import best_prefixes, distinct_tokens, paper_prompts, token_count
from benchmarks.setting import Setting


def contests(setting: Setting) -> Iterator[Contest]:
    prompts = paper_prompts(setting, setting.sized(tiny=8, small=12, large=96))
    model, prefixes = setting.model, best_prefixes(prompts)
    job = LastStates(prompts, model.shape.depth)
    uncached = replace(peer_side(setting, "nnsight", job), name="nnsight with no prefix cache")
    rivals = [
        states.recipe_side(setting, prompts, setting.sized(tiny=1, small=1, large=3), target=2.4),
        *peer_sides(setting, replace(job, prefixes=prefixes), "prefix cache"),
        uncached,
    ]
    ours = replace(
        states.our_side(setting, prompts),
        note=f"{token_count(prompts):,} tokens, {distinct_tokens(prompts):,} of them distinct",
    )
    yield Contest(
        f"last-token states, {len(prompts)} prompts",
        ours,
        rivals,
        states.TOLERANCE,
        peer_target=1,
        repeats=setting.repeats,
        figures=lambda timings: [matmul_share(model.network, prompts, timings[ours.name].seconds)],
    )
