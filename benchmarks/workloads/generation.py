"""Greedy continuations, with each of some random directions added at each of some doses.

The vector joins the middle block's output at every token. The error is the share of continuations
that differ: rounding can break a tie either way.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import GenerationConfig

from benchmarks.by_hand import blocks_of, by_hand_sides
from benchmarks.contest import Contest, Side
from benchmarks.prompts import Prompts, passages
from benchmarks.setting import Setting
from claimtest import Edit, Read, add
from claimtest.engine.generation import Decoding, generate
from claimtest.engine.variants import joined
from claimtest.stats.vectors import unit

DOSES = np.array([0.1, 0.2, 0.4, 0.8])
"""As shares of a state's length."""
PROMPT, STEPS = 16, 20


def contests(setting: Setting) -> Iterator[Contest]:
    count, draws = setting.sized(tiny=(2, 2), small=(2, 4), large=(8, 10))
    prompts, model = passages(setting, count, PROMPT), setting.model
    block, rng = model.shape.depth // 2, np.random.default_rng(0)
    length = np.linalg.norm(model.capture(prompts, Read([block]))[:, 0], axis=-1).mean()
    directions = unit(rng.standard_normal((draws, model.shape.width)))
    vectors = (length * DOSES[:, None, None] * directions).reshape(-1, model.shape.width)
    everywhere = np.ones((count, PROMPT + STEPS), bool)
    edits = joined([[Edit(block, add(each), everywhere)] for each in vectors], count)

    def ours(steps: int) -> np.ndarray:
        return generate(model.network, prompts, edits, Decoding(steps, []))

    yield Contest(
        f"steered generation, {count} prompts by {len(DOSES)} doses by {draws} directions",
        Side("claimtest", partial(ours, STEPS), warm_up=partial(ours, 1)),
        by_hand_sides(
            setting,
            partial(_by_hand, prompts, block, vectors, STEPS),
            partial(_by_hand, prompts, block, vectors, 3),
            sorted({min(size, count * len(vectors)) for size in (64, 128, 512)}),
        ),
        tolerance=0.02,
        error=lambda found, expected: (found != expected).any(axis=1).mean(),
        peer_target=1.2,
        repeats=setting.repeats,
    )


@torch.inference_mode()
def _by_hand(
    prompts: Prompts, block: int, vectors: np.ndarray, steps: int, module: Any, batch: int
) -> np.ndarray:
    ids = torch.tensor(prompts * len(vectors), device=module.device)
    pushes = (
        torch.tensor(vectors).to(module.device, module.dtype).repeat_interleave(len(prompts), 0)
    )
    module.generation_config, found = GenerationConfig(max_new_tokens=steps, pad_token_id=0), []
    for own, push in zip(ids.split(batch), pushes[:, None].split(batch), strict=True):
        with blocks_of(module)[block].register_forward_hook(lambda *call, p=push: call[2] + p):
            found.append(module.generate(own, attention_mask=torch.ones_like(own))[:, -steps:])
    return torch.cat(found).cpu().numpy()
