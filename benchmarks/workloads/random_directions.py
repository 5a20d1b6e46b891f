"""An edit grid: random directions added at the last token, at half and two thirds of the depth.

The prompts share no prefix, so that only the edits decide the result.
"""

from collections.abc import Iterator

import numpy as np

from benchmarks.contest import Contest
from benchmarks.peers.jobs import Sweep, Variants
from benchmarks.prompts import unshared_prompts
from benchmarks.setting import Setting
from benchmarks.sweeps import sweep_contest


def contests(setting: Setting) -> Iterator[Contest]:
    count, draws = setting.sized(tiny=(3, 5), small=(2, 50), large=(8, 200))
    prompts, shape = unshared_prompts(setting, count), setting.model.shape
    directions = np.random.default_rng(0).standard_normal((draws, shape.width), np.float32)
    blocks = shape.depth // 2, 2 * shape.depth // 3
    sites = [Variants(block, "block", directions, "add") for block in blocks]
    title = f"edit grid, {count} prompts by {len(blocks)} blocks by {draws} random directions"
    job = Sweep(prompts, shape.depth, sites, last_only=True)
    yield sweep_contest(setting, title, job, setting.sized(tiny=1.5, small=1.5, large=2.5), 50)
