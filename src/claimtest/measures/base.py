"""What a measure is: parameters, and a function from a model and data to named estimates."""

import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from claimtest.code_digests import source_digest
from claimtest.data.source import DataSource
from claimtest.data.table import Table
from claimtest.engine.model import Model, request
from claimtest.file_reads import listen
from claimtest.registry import Registry
from claimtest.spec.fields import Scale, Strict
from claimtest.spec.figures import Figure
from claimtest.stats.estimates import Estimate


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

    def rng(self, purpose: str) -> np.random.Generator:
        """Randomness that a claim and its audits share, such as folds."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def variation(self, purpose: str, draw: int | None = None) -> np.random.Generator:
        """Randomness of a control, which differs with each draw."""
        number = self.draw if draw is None else draw
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), 1 + number])

    def on(self, source: DataSource) -> Self:
        """The same trial on other data."""
        data = source.load(request(self.scale, [self.model]))
        return replace(self, model=self.model.reading(data), data=data)

    def content(self) -> object:
        return vars(self), [model.card.windows for model in (self.model, self.other) if model]


@dataclass(frozen=True)
class Result:
    statistics: dict[str, Estimate]
    figures: Sequence[Figure] = ()
    notes: Sequence[str] = ()
    draws: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """A measure that can compute all `trial.draws` variants at once returns their values here.
    Otherwise it is run again for each draw."""
    random: bool = False
    """Set by the runner: whether the measure asked which draw it is."""


@dataclass(frozen=True)
class Stat:
    """A statistic that a measure reports."""

    meaning: str
    none: float | None = None
    """The value that means no effect. Only a statistic that has one can be an audit's effect."""


Function = TypeVar("Function", bound=Callable[[Trial, Any], Result])


@dataclass(frozen=True)
class Measure:
    """Describes a measure, and registers the function that it decorates."""

    name: str
    params: type[Params]
    statistics: Mapping[str, Stat]
    effect: str | None = None
    """What audits compare, if no required statistic has a `none`."""
    audits: Sequence[str] = ()
    """Those run when a claim names none."""
    columns: Sequence[str] = ()
    """What the data must have, beside prompt and group."""
    scales: Mapping[Scale, Mapping[str, Any]] = field(default_factory=dict)
    """Defaults of parameters at each scale. What a claim sets comes first."""
    compares: bool = False
    """Whether it needs `Trial.other`."""
    function: Callable[[Trial, Any], Result] = field(init=False, repr=False)
    registered_in: str = field(init=False, repr=False)

    def __call__(self, function: Function) -> Function:
        caller = sys._getframe(1)
        object.__setattr__(self, "function", function)
        object.__setattr__(self, "registered_in", caller.f_code.co_filename)
        MEASURES.add(self.name, self, caller.f_globals.get("__name__", ""))
        if not MEASURES.ships(self.name):
            listen()
        return function

    @property
    def source(self) -> str | None:
        """A hash of the code that it can reach, or None if that has no file."""
        return source_digest(self.function, self.registered_in)


MEASURES: Registry[Measure] = Registry("claimtest.measures")
