"""The Markdown table of results, and the line that names the machine."""

import os
import platform
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

from benchmarks.contest import Contest, Figure, Side
from benchmarks.timing import Outcome
from claimtest.models.runtime import Runtime

COLUMNS = (
    "model",
    "size",
    "work",
    "side",
    "measured",
    "their time ÷ ours",
    "target",
    "error",
    "notes",
)

Cells = Sequence[str]
"""A row from its `side` column on."""


def line(cells: Sequence[str]) -> str:
    texts = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
    return f"| {' | '.join(texts)} |"


def heading(device: str | None) -> str:
    return "\n".join([machine(device), "", line(COLUMNS), line(["---"] * len(COLUMNS))])


def machine(device: str | None) -> str:
    import torch

    runtime = Runtime(wanted_device=device)
    details = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    named = re.search(r"model name\s*: (.+)", details)
    on_gpu = runtime.device.startswith("cuda")
    return (
        f"{torch.cuda.get_device_name(runtime.device) if on_gpu else runtime.device}; "
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB; {torch.get_num_threads()} threads; "
        f"{runtime.dtype}; torch {runtime.versions['torch']}, "
        f"transformers {runtime.versions['transformers']}; "
        f"load average {psutil.getloadavg()[0]:.1f} at the start"
    )


def figure_cells(figure: Figure) -> Cells:
    return "", figure.value, "", _judged(figure.target, figure.met), "", figure.note


def contest_cells(contest: Contest, outcome: Outcome) -> Iterator[Cells]:
    timings = outcome.timings
    peers = [side.name for side in contest.rivals if side.peer and side.name in timings]
    fastest = min(peers, key=lambda name: timings[name].seconds, default=None)
    for side in (contest.ours, *contest.rivals):
        if side.name in outcome.absent:
            yield side.name, "not run", "", "", "", outcome.absent[side.name]
        else:
            yield _side_cells(contest, outcome, side, fastest=side.name == fastest)


def _side_cells(contest: Contest, outcome: Outcome, side: Side, *, fastest: bool) -> Cells:
    timed, spread = outcome.timings[side.name], outcome.spreads[side.name]
    ratio = timed.seconds / outcome.timings[contest.ours.name].seconds
    target = contest.peer_target if fastest else side.target
    error = outcome.errors.get(side.name)
    agrees = error is None or error <= contest.tolerance
    notes = (
        side.note,
        timed.note,
        f"scaled up from {100 * side.share:.2g}% of the work" if side.share < 1 else "",
        f"peak {timed.peak_bytes / 1e6:,.0f} MB" if timed.peak_bytes else "",
        f"repeats span {spread:.0%}" if spread else "",
    )
    return (
        f"{side.name} (fastest peer)" if fastest else side.name,
        f"{_rounded(timed.seconds)} s",
        "" if side is contest.ours else _rounded(ratio),
        "" if target is None else _judged(f"{target:g}", agrees and ratio >= target),
        "" if error is None else _error(error, contest.tolerance, agrees=agrees),
        "; ".join(filter(None, notes)),
    )


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _judged(target: str, met: bool | None) -> str:
    return target if met is None else f"{target}: {'met' if met else 'missed'}"


def _error(error: float, tolerance: float, *, agrees: bool) -> str:
    return f"{error:.1e} ≤ {tolerance:g}" if agrees else f"DISAGREES: {error:.1e} > {tolerance:g}"
