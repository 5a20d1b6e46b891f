"""Peak memory of the readback on a random output matrix of Gemma's size, in a fresh process.

The Gaussian control is the worst case, since it is a second matrix of that size.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import torch

from benchmarks.contest import Figure, relative_error
from benchmarks.memory import resident_bytes, with_peak
from benchmarks.setting import Setting
from claimtest.studies.trajectory.engine.top_rows import make_head, top_rows

GEMMA = (256_000, 2304, 5000)
"""Rows, width and K."""
LIMIT = 4e9
TOLERANCE = 1e-3


def contests(setting: Setting) -> Iterator[Figure]:
    if not setting.is_first:
        return
    rows, width, k = setting.sized(tiny=(2000, 32, 500), small=GEMMA, large=GEMMA)
    states, device = setting.sized(tiny=10, small=600, large=5000), setting.model.runtime.device
    for kind in ("learned", "gaussian"):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            peak, error = fresh.submit(_measure, kind, (rows, width, k), states, device).result()
        if error > TOLERANCE:
            raise ValueError(f"the {kind} readback is {error:.2g} from a plain gather")
        yield Figure(
            f"peak memory of the {kind} readback, {states:,} states",
            f"{peak / 1e9:.2f} GB",
            f"under {LIMIT / 1e9:g} GB",
            peak < LIMIT,
            f"above a head of {rows:,} by {width:,}; K = {k:,}; {error:.1g} from a plain gather",
        )


def _measure(kind: str, size: tuple[int, int, int], count: int, device: str) -> tuple[int, float]:
    """The peak on the device that holds the head, and the error of the last state's mean row."""
    (rows, width, k), rng = size, np.random.default_rng(0)
    weight = torch.from_numpy(rng.standard_normal((rows, width), np.float32)).to(device)
    states = rng.standard_normal((count, width), np.float32)

    def work() -> tuple[torch.Tensor, np.ndarray]:
        head = make_head(weight, kind, rng)
        return head.matrix, top_rows(head, states, k)["raw_mean"]

    timed = with_peak(work, resident_bytes())
    peak = torch.cuda.max_memory_allocated(device) - weight.nbytes if weight.is_cuda else None
    matrix, means = timed.result
    best = (matrix @ torch.tensor(states[-1], device=device)).argsort()[-k:]
    return peak or timed.peak_bytes, relative_error(means[-1], matrix[best].mean(0).cpu().numpy())
