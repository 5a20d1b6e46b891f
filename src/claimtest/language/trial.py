"""What a measure is given: its parameters, and a trial of one model on one table."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from claimtest.data.source import DataSource
from claimtest.data.table import Table
from claimtest.engine.model import Model, request
from claimtest.spec.fields import Scale, Strict
from claimtest.spec.layers import WINDOWS


class Params(Strict):
    """Base of a measure's parameters. Give each field a docstring; audits can vary any of them."""


@dataclass(frozen=True)
class Trial:
    """All that a measure is given, besides its parameters."""

    model: Model
    data: Table
    scale: Scale = "quick"
    seed: int = 0
    other: Model | None = None
    """The model named by `against`, for a measure that compares two."""
    draw: int = 0
    """Which random variant an audit wants."""
    draws: int = 0
    """How many variants an `outranks` audit wants in all. See `Result.draws`."""
    passages: int = 0
    """At an early look, how many passages the last one would cut."""
    first_draw: int = 0
    """Of `draws`, those before this one are already made. Only a `Plan` is asked to leave any."""
    scored: tuple[str, ...] = ()
    """The groups to score, if `data` has more so that means and donors can come from all."""
    first_row: Mapping[str, str] = field(default_factory=dict)
    """That of the whole table, where `data` is a sample of it."""
    varied: set[str] = field(default_factory=set, repr=False)
    """The purposes that `variation` was asked for. With none, every draw is the same."""

    def rng(self, purpose: str) -> np.random.Generator:
        """Randomness that a claim and its audits share, such as folds."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def variation(self, purpose: str, draw: int | None = None) -> np.random.Generator:
        """Randomness of a control, which differs with each draw."""
        self.varied.add(purpose)
        number = self.draw if draw is None else draw
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), 1 + number])

    def variations(self, purpose: str) -> list[np.random.Generator]:
        """`variation` for each draw that the runner wants: all at once, or else this one."""
        return [self.variation(purpose, draw) for draw in range(self.draws) or [self.draw]]

    def on(self, source: DataSource) -> Self:
        """The same trial on other data."""
        data = source.load(request(self.scale, [self.model]))
        return replace(self, model=self.model.reading(data), data=data, scored=(), first_row={})

    def content(self) -> object:
        windows = [model.card.windows for model in (self.model, self.other) if model]
        return vars(self) | {"varied": None}, windows, WINDOWS
