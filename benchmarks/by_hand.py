"""Peers written straight against transformers, for work that a library would only wrap."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from time import perf_counter
from typing import Any

import torch
from torch import nn

from benchmarks.contest import Side, Timed
from benchmarks.peers.client import OUR_PRODUCTS
from benchmarks.peers.libraries import load
from benchmarks.setting import Setting

NAME = "hooks on transformers"

Work = Callable[[Any, int], Any]
"""(a model, the cases in a batch) -> the result."""


def by_hand_sides(setting: Setting, work: Work, trial: Work, batches: Sequence[int]) -> list[Side]:
    """Each takes the batch size at which the shorter `trial` is quickest."""
    subject = setting.subject

    def side(name: str, products: bool) -> Side:
        @cache
        def prepared() -> tuple[Any, int]:
            module = load(subject.folder, subject.model.runtime.device, products=products)
            trial(module, batches[0])
            return module, min(batches, key=lambda n: _timed(partial(trial, module, n)).seconds)

        def run() -> Timed:
            return _timed(partial(work, *prepared()), f"{prepared()[1]} cases a batch")

        return Side(name, run, warm_up=prepared, peer=not products)

    return [side(NAME, False), side(f"{NAME}, {OUR_PRODUCTS}", True)]


def _timed(work: Callable[[], Any], note: str = "") -> Timed:
    start = perf_counter()
    result = work()
    return Timed(perf_counter() - start, result, note)


def blocks_of(module: Any) -> nn.ModuleList:
    return next(each for each in module.modules() if isinstance(each, torch.nn.ModuleList))
