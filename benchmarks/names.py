"""Templated prompts, of one length, whose twins differ only in the second mention of a name."""

import numpy as np

from claimtest import Model, Table

NAMES = ["Mary", "John", "Paul", "Anna", "David", "Tom", "James", "Mark"]
PLACES = ["store", "park", "school", "house", "office"]
FRAME = "When {} and {} went to the {}, {} gave a drink to"
INSTRUCTION = "Read the story and finish it with one name. "


def name_table(count: int, start: str = "") -> Table:
    def row(number: int) -> dict[str, str]:
        a, b = NAMES[number % 8], NAMES[(number + 1 + number // 8) % 8]
        texts = (start + FRAME.format(a, b, PLACES[number % 5], name) for name in (a, b))
        return dict(zip(("prompt", "clean"), texts, strict=True)) | {"lead": a, "competitor": b}

    return Table.of("names", map(row, range(count)))


def tokens_of(model: Model, table: Table, column: str) -> list[list[int]]:
    return model.encode(table.with_column("prompt", table[column]))


def answers_of(model: Model, table: Table) -> tuple[list[np.ndarray], np.ndarray]:
    """The leads' and competitors' ids, and the difference of their rows of the output matrix."""
    ids = [model.answer_ids(table, column) for column in ("lead", "competitor")]
    return ids, model.head_rows(ids[0]) - model.head_rows(ids[1])
