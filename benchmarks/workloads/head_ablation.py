"""Zero one head at every position, for each head of some evenly spaced blocks."""

from collections.abc import Iterator

import numpy as np

from benchmarks.contest import Contest
from benchmarks.peers.jobs import Sweep, Variants
from benchmarks.prompts import passages
from benchmarks.setting import Setting
from benchmarks.sweeps import sweep_contest

TOKENS = 16


def contests(setting: Setting) -> Iterator[Contest]:
    count, swept = setting.sized(tiny=(2, 2), small=(1, 3), large=(4, 4))
    prompts, shape = passages(setting, count, TOKENS), setting.model.shape
    head_width = getattr(setting.subject.stock.config, "head_dim", shape.width // shape.heads)
    kept = np.repeat(1 - np.eye(shape.heads, dtype=np.float32), head_width, axis=1)
    # The middles of equal parts of the depth cost what the blocks of a full sweep do on average.
    blocks = [(2 * part + 1) * shape.depth // (2 * swept) for part in range(swept)]
    sites = [Variants(block, "heads", kept, "mul") for block in blocks]
    title = f"head ablation, {swept * shape.heads} heads by {count * TOKENS} tokens"
    yield sweep_contest(setting, title, Sweep(prompts, shape.depth, sites, last_only=False), 1)
