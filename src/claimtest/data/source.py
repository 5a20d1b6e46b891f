"""What a claim's `data` can be: a registered set, or a user's file, rows or templates."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Annotated, Any

from pydantic import Field

from claimtest.data.table import Table
from claimtest.registry import Registry
from claimtest.spec.fields import Scale, Strict

MOST_DRAWN = 100_000

Count = Annotated[int, Field(ge=1, le=MOST_DRAWN)]
"""How many rows a source draws."""


@dataclass(frozen=True)
class Request:
    """What a source may need to know about the run."""

    scale: Scale = "quick"
    single_tokens: Callable[[Sequence[str]], list[str]] = list
    """Keeps, in order, the words that the run's models read as one token after a space."""
    single_replies: Callable[[Sequence[str]], list[str]] = list
    """The same for a reply in a chat, on a model that has a chat template."""
    ordinary_tokens: Callable[[], Sequence[int]] = lambda: range(2, 1000)
    """The ids that are a token, and no special one, in all of the run's models."""


class DataSource(Strict):
    """The options under `data`, and how they become rows."""

    bos: bool | None = None
    """`true` starts each prompt with the BOS token, where the tokenizer does not."""
    answer_space: bool | None = None
    """`false` joins answers to the prompt with no space, as "17" and "45" are in a year."""

    @property
    def sampled(self) -> bool:
        """Whether a run may read only some of its groups."""
        return True

    @abstractmethod
    def load(self, request: Request) -> Table: ...

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Every source's table gets `bos` and `answer_space`, with no code in the source."""
        super().__pydantic_init_subclass__(**options)
        own = cls.load

        @wraps(own)
        def load(self: DataSource, request: Request) -> Table:
            table = own(self, request)
            return replace(
                table,
                bos=table.bos if self.bos is None else self.bos,
                answer_space=table.answer_space if self.answer_space is None else self.answer_space,
            )

        cls.load = load  # type: ignore[method-assign]


SETS: Registry[type[DataSource]] = Registry("claimtest.data")


def data_set(name: str) -> Callable[[type[DataSource]], type[DataSource]]:
    """Class decorator that lets claims say `data: name`."""

    def register(source: type[DataSource]) -> type[DataSource]:
        SETS.add(name, source, source.__module__)
        return source

    return register
