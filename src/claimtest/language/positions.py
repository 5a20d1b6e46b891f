"""The notation for the tokens that an edit touches."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, StrictInt, ValidationError, WrapValidator

from claimtest.data.records import column_name
from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import DataError
from claimtest.language.answers import Answers
from claimtest.language.trial import Params
from claimtest.models.word_positions import mentions
from claimtest.spec.fields import Strict, Text

_RANGE = r"^(-?\d{1,6})\.\.(-?\d{1,6})$"


class Mention(Strict):
    of: Text
    """A column. Its text's last mention in the prompt, as whole words, gives the tokens."""


def _with_one_message(value: object, validate: Callable[[object], object]) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError(
            f'{value!r} names no tokens; write last, all, 0, -2, "1..-1", a list of numbers '
            "or {of: COLUMN}"
        ) from None


Positions = Annotated[
    Literal["last", "all"]
    | StrictInt
    | Annotated[list[StrictInt], Field(min_length=1)]
    | Annotated[str, Field(pattern=_RANGE)]
    | Mention,
    WrapValidator(_with_one_message),
]


class PositionParams(Params):
    positions: Positions = "last"
    """The tokens edited. `last` (the prompt's last) and `all` go on through the answer. Numbers,
    a range such as `1..-1` and `{of: COLUMN}` name tokens of the prompt, counting any BOS."""


def in_prompts(
    positions: Positions, model: Model, data: Table, prompts: list[list[int]]
) -> list[list[int]]:
    """The positions in each row's prompt, whose tokens are `prompts`."""
    if isinstance(positions, Mention):
        return mentions(model.tokenizer, data, column_name(positions.of))
    named: dict[str, int | str] = {"last": -1, "all": "0..-1"}
    numbers = named.get(positions, positions) if isinstance(positions, str) else positions
    rows = zip(prompts, data.origins, strict=True)
    return [_numbered(numbers, len(prompt), origin) for prompt, origin in rows]


def locate(positions: Positions, answers: Answers) -> list[list[int]]:
    """The positions in each of the sequences that score `answers`."""
    found = in_prompts(positions, answers.model, answers.data, answers.prompts)
    if positions not in ("last", "all"):
        return [found[row] for row in answers.row]
    pairs = zip(answers.row, answers.sequences, strict=True)
    return [list(range(found[row][0], len(sequence))) for row, sequence in pairs]


def _numbered(positions: int | list[int] | str, length: int, origin: str) -> list[int]:
    if isinstance(positions, str):
        numbers = [int(end) for end in positions.split("..")]
    else:
        numbers = [positions] if isinstance(positions, int) else positions
    places = [number % length for number in numbers]
    if isinstance(positions, str):
        places = list(range(places[0], places[1] + 1))
    if not places or not all(-length <= number < length for number in numbers):
        raise DataError(f"{origin}: positions {positions} do not fit a prompt of {length} tokens")
    return sorted(set(places))
