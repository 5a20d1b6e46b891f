"""Run a contest: a warm-up, interleaved repeats, medians, and the check that results agree."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from statistics import median
from time import perf_counter

from benchmarks.contest import Contest, Side, Timed, Unavailable


@dataclass(frozen=True)
class Outcome:
    """Each mapping is by the side's name."""

    timings: dict[str, Timed]
    """Median seconds for the whole work, with the last run's result."""
    spreads: dict[str, float]
    """The range of a side's times over their median."""
    errors: dict[str, float]
    absent: dict[str, str]
    """Why a side did not run."""


def hold(contest: Contest, repeats: int, reset: Callable[[], None]) -> Outcome:
    """Sides take turns, so that a change in the machine's speed falls on all of them."""
    sides, absent = [], {}
    for side in (contest.ours, *contest.rivals):
        reset()
        try:
            (side.warm_up or side.run)()
            sides.append(side)
        except Unavailable as reason:
            if side is contest.ours:
                raise
            absent[side.name] = str(reason)
    seconds: dict[str, list[float]] = {side.name: [] for side in sides}
    last: dict[str, Timed] = {}
    with _old_objects_frozen():
        for side in sides * repeats:
            reset()
            last[side.name] = _time(side)
            seconds[side.name].append(last[side.name].seconds / side.share)
    timings = {name: replace(last[name], seconds=median(own)) for name, own in seconds.items()}
    spreads = {name: (max(own) - min(own)) / median(own) for name, own in seconds.items()}
    ours = last[contest.ours.name].result
    errors = {
        side.name: contest.error(side.sample(ours), last[side.name].result)
        for side in sides[1:]
        if contest.error
    }
    return Outcome(timings, spreads, errors, absent)


@contextmanager
def _old_objects_frozen() -> Iterator[None]:
    """A collection that walks the libraries' objects would fall on one side's time, by chance."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def _time(side: Side) -> Timed:
    gc.collect()
    found = timed(side.run)
    return found.result if isinstance(found.result, Timed) else found


def timed(work: Callable[[], object], note: str = "") -> Timed:
    start = perf_counter()
    result = work()
    return Timed(perf_counter() - start, result, note)
