"""Layers and positions as a claim writes them, in a `Read` or an `Edit` made in Python."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from claimtest.engine.requests import Edit, Intervention, Positions, Read
from claimtest.errors import ClaimtestError
from claimtest.spec.layers import Layers

Resolver = Callable[[Layers], list[int]]


def require_tokens(prompts: Any) -> None:
    if not len(prompts):
        raise ClaimtestError("there are no prompts")
    for prompt in prompts:
        if (
            isinstance(prompt, str)
            or not isinstance(prompt, Sequence | np.ndarray)
            or not len(prompt)
        ):
            raise ClaimtestError(
                f"expected a list of token ids for each prompt, as `model.encode` gives; found "
                f"{prompt!r:.60}"
            )


def numbered(read: Read, layers: Resolver, prompts: int) -> Read:
    if not isinstance(read, Read):
        raise ClaimtestError(f"expected a Read; found {read!r:.60}")
    return replace(
        read, layers=_blocks(read.layers, layers), positions=_positions(read.positions, prompts)
    )


def numbered_edits(given: Intervention, layers: Resolver, prompts: int) -> Intervention:
    if not isinstance(given, Intervention):
        raise ClaimtestError(f"expected an Intervention([edit, ...]); found {given!r:.60}")
    edits = []
    for edit in [given.edits] if isinstance(given.edits, Edit) else given.edits:
        if not isinstance(edit, Edit) or not callable(edit.change):
            raise ClaimtestError(
                f"expected an Edit(block, add(...)) or the like; found {edit!r:.60}"
            )
        at = _positions(edit.positions, prompts)
        edits += [replace(edit, block=each, positions=at) for each in _blocks(edit.block, layers)]
    return replace(given, edits=edits)


def _blocks(named: Any, layers: Resolver) -> list[int]:
    """In the order given. The network says if a number is too large."""
    parts = list(named) if isinstance(named, Iterable) and not isinstance(named, str) else [named]
    if not parts:
        raise ClaimtestError("no layer is named")
    known = [
        [int(each)] if isinstance(each, Integral) and int(each) >= 0 else layers(each)
        for each in parts
    ]
    return [block for own in known for block in own]


def _positions(named: Any, prompts: int) -> Positions:
    if isinstance(named, slice) or getattr(named, "dtype", None) == np.dtype(bool):
        return named
    if isinstance(named, Integral):
        return int(named)
    if isinstance(named, str):
        if span := re.fullmatch(r"(-?\d+)\.\.(-?\d+)", "0..-1" if named == "all" else named):
            return slice(int(span[1]), int(span[2]) + 1 or None)
        if named == "last":
            return -1
    elif isinstance(named, Sequence | np.ndarray) and len(named):
        if all(isinstance(each, Integral) for each in named):
            return [list(named)] * prompts
        if len(named) == prompts and all(isinstance(each, Sequence | np.ndarray) for each in named):
            return named
    raise ClaimtestError(
        f'{named!r:.60} names no tokens; write "last", "all", 0, "1..-1", a slice, a list of '
        f"numbers, or one for each of the {prompts} prompts"
    )
