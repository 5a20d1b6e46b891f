"""Prompts drawn from templates that a claim holds itself."""

from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, ValidationError, model_validator
from pydantic_core import InitErrorDetails

from claimtest.data.braces import filled, names_in
from claimtest.data.cells import as_text
from claimtest.data.records import MAX_MEGABYTES, Records, column_name
from claimtest.data.rows import records_of
from claimtest.data.slots import Slot, draws, slots_of
from claimtest.data.source import Count, Request
from claimtest.data.table import ANSWERS
from claimtest.data.tabular import Tabular
from claimtest.data.template_checks import mistakes
from claimtest.errors import DataError

SIZES = {"smoke": 16, "quick": 128, "full": 1024}
PATIENCE = 1000
"""After this many draws in a row that give no new prompt, a template has no more."""

Row = dict[str, Any]


def _spell_out(value: object) -> object:
    return {"prompt": value} if isinstance(value, str) else value


Template = Annotated[
    dict[str, JsonValue], BeforeValidator(_spell_out, json_schema_input_type=str | Row)
]


class Templates(Tabular):
    """Prompts drawn from templates, by filling each `{slot}` with one of its words."""

    kind = "templates"

    templates: Annotated[list[Template], Field(min_length=1)]
    """Each is a prompt, or a mapping of `prompt` and other columns. They are taken in turn."""
    slots: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(default_factory=dict)
    """The words of each slot, or mappings of words that are drawn together."""
    sample: Literal["all", "auto"] = "auto"
    """`all` has `--scale=auto` read every row that is drawn at quick scale, in one look."""
    groups: Count | None = None
    """How many prompts, if there are so many. By default 16, 128 or 1,024, by scale."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Another seed draws other rows."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        found = [
            InitErrorDetails(type="value_error", loc=at, input=None, ctx={"error": cause})
            for at, cause in mistakes(self.templates, self.slots)
        ]
        if found:  # A ValueError would be one mistake, and could not say which line it is on.
            raise ValidationError.from_exception_data(self.kind, found)
        return self

    def keeps_padding(self, column: str) -> bool:
        """Any other column may be a second prompt, which must end as the first does."""
        return column not in (*ANSWERS, "group", "split")

    def records(self, prompt_names: Collection[str], request: Request) -> Records:
        slots = list(slots_of(self.slots).values())
        rows = islice(self._in_turn(slots), self.groups or SIZES[request.scale])
        return records_of(Path(self.kind), (row.items() for row in rows), prompt_names)

    def _in_turn(self, slots: list[Slot]) -> Iterator[Row]:
        """Rows whose prompts all differ, for as long as any template has another."""
        turns = deque(self._rows(index, slots) for index in range(len(self.templates)))
        seen, size = set[str](), 0
        while turns:
            own = turns.popleft()
            tries = islice(own, PATIENCE)
            if row := next((row for row in tries if as_text(row["prompt"]) not in seen), None):
                seen.add(as_text(row["prompt"]))
                _require_room(size := size + sum(len(as_text(cell)) for cell in row.values()))
                turns.append(own)
                yield row

    def _rows(self, index: int, slots: list[Slot]) -> Iterator[Row]:
        template, rng = self.templates[index], Random(f"{self.seed} {index}")
        used, taken = names_in(template), set(map(column_name, template))
        for words in draws(slots, set(names_in(template["prompt"])), rng):
            _require_room(sum(len(words[name]) for name in used))
            columns = {"template": index, **dict(sorted(words.items()))}
            rest = {name: cell for name, cell in columns.items() if column_name(name) not in taken}
            yield filled(template, words) | rest


def _require_room(characters: int) -> None:
    if characters > MAX_MEGABYTES * 10**6:
        raise DataError(f"templates: their rows are over the limit of {MAX_MEGABYTES} MB")
