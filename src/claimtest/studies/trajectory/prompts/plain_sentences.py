"""Unrelated plain sentences, each with four rewordings.

A line of `plain_sentences.txt` is: setting | subject | another subject | predicate | paraphrase.
"""

from importlib.resources import files
from typing import Annotated

from pydantic import Field

from claimtest.data.source import DataSource, Request, data_set
from claimtest.data.table import Table

SIZE = 196
SMOKE_SIZE = 32
ASIDES = (
    "The form has two pages.",
    "A spoon lay on the table.",
    "Seven is an odd number.",
    "The corridor is painted white.",
    "Nobody had a pencil.",
)


def wordings(line: str, aside: str) -> dict[str, str]:
    """One sentence in each condition."""
    setting, subject, other, predicate, paraphrase = line.split("|")
    clean = _sentence(f"{setting}, {subject} {predicate}")
    return {
        "clean": clean,
        "rename": _sentence(f"{setting}, {other} {predicate}"),
        "permuted": _sentence(f"{subject} {predicate} {setting}"),
        "irrelevant": f"{aside} {clean}",
        "paraphrase": _sentence(paraphrase),
    }


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


@data_set("plain-sentences")
class PlainSentences(DataSource):
    """196 sentences on unrelated subjects. Each is a group."""

    groups: Annotated[int, Field(ge=1, le=SIZE, strict=True)] | None = None
    """How many sentences, from the first. By default all of them, or 32 at smoke scale."""
    rewordings: bool = False
    """Whether each also appears renamed, permuted, after an irrelevant remark, and paraphrased."""

    def load(self, request: Request) -> Table:
        lines = (files(__package__) / "plain_sentences.txt").read_text("utf-8").splitlines()
        count = self.groups or (SMOKE_SIZE if request.scale == "smoke" else SIZE)
        rows = [
            {"group": group, "condition": condition, "prompt": prompt}
            for group, line in enumerate(lines[:count])
            for condition, prompt in wordings(line, ASIDES[group % len(ASIDES)]).items()
            if self.rewordings or condition == "clean"
        ]
        origins = [f"plain-sentences, group {row['group']}, {row['condition']}" for row in rows]
        return Table.of("plain-sentences", rows, origins=origins)
