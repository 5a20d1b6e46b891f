"""Peers written straight against transformers, for work that a library would only wrap."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch
from torch import nn

from benchmarks.contest import Side, Timed
from benchmarks.peers.client import OUR_PRODUCTS
from benchmarks.peers.libraries import load
from benchmarks.setting import Setting
from benchmarks.timing import timed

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
            return module, min(batches, key=lambda n: timed(partial(trial, module, n)).seconds)

        def run() -> Timed:
            return timed(partial(work, *prepared()), f"{prepared()[1]} cases a batch")

        return Side(name, run, warm_up=prepared, peer=not products)

    return [side(NAME, False), side(f"{NAME}, {OUR_PRODUCTS}", True)]


def blocks_of(module: Any) -> nn.ModuleList:
    return next(each for each in module.modules() if isinstance(each, torch.nn.ModuleList))
