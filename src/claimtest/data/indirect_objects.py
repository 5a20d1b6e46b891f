"""Sentences that end where an indirect object's name belongs (the task of Wang et al. 2022)."""

import numpy as np

from claimtest.data.source import Count, DataSource, Request, data_set
from claimtest.data.table import Table
from claimtest.errors import DataError

TEMPLATES = (
    "Once {first} and {second} reached the {place}, {giver} handed a {thing} to",
    "As {first} and {second} were leaving the {place}, {giver} gave a {thing} to",
    "Yesterday {first} and {second} met at the {place}. {giver} passed a {thing} to",
    "Before {first} and {second} left the {place}, {giver} offered a {thing} to",
    "Later, {first} and {second} walked to the {place}, and {giver} gave a {thing} to",
    "On Monday {first} and {second} visited the {place}. {giver} wanted to lend a {thing} to",
    "Since {first} and {second} were waiting at the {place}, {giver} brought a {thing} to",
    "That evening {first} and {second} sat in the {place}, and {giver} showed a {thing} to",
)
NAMES = """Adam Alice Anna Ben Carl Claire Daniel David Emma Eric Frank George Grace Hannah Helen
Henry Jack Jane Julia Kate Laura Lucy Mark Martin Nancy Oliver Paul Peter Rachel Robert Ruth Sam
Sarah Simon Susan Tom""".split()  # noqa: SIM905
PLACES = ("market", "library", "museum", "park", "theater", "hotel", "airport", "kitchen")
THINGS = ("book", "letter", "ticket", "pen", "coin", "map", "key", "hat")
SIZES = {"smoke": 16, "quick": 128, "full": 1024}
FEWEST_NAMES = 8


@data_set("indirect-objects")
class IndirectObjects(DataSource):
    """Two people are named, and then one again. The lead is the other; each row is a fresh draw."""

    groups: Count | None = None
    """How many sentences are drawn. By default 16, 128 or 1,024, by scale."""

    def load(self, request: Request) -> Table:
        names = request.single_tokens(NAMES)
        if len(names) < FEWEST_NAMES:
            raise DataError(
                f"indirect-objects needs {FEWEST_NAMES} names that are one token after a space, "
                f"and the tokenizer keeps {len(names)}"
            )
        rng = np.random.default_rng(0)
        rows = [_row(index, names, rng) for index in range(self.groups or SIZES[request.scale])]
        return Table.of("indirect-objects", rows)


def _row(index: int, names: list[str], rng: np.random.Generator) -> dict[str, object]:
    receiver, giver, *strangers = rng.choice(names, 5, replace=False)
    template, giver_first = index // 2 % len(TEMPLATES), index % 2
    scene = {"place": rng.choice(PLACES), "thing": rng.choice(THINGS)}

    def sentence(first: str, second: str, giver: str) -> str:
        return TEMPLATES[template].format(first=first, second=second, giver=giver, **scene)

    first, second = (giver, receiver) if giver_first else (receiver, giver)
    return {
        "prompt": sentence(first, second, giver),
        "corrupted": sentence(*strangers),
        "lead": receiver,
        "competitor": giver,
        "template": template,
        "order": "competitor-first" if giver_first else "lead-first",
    }
