"""A folder of claims, audits and cards. Its own files are found before the shipped ones."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from claimtest.errors import ClaimtestError, FileError, Ordered, Problem, unknown
from claimtest.registry import rank
from claimtest.spec.card import Card
from claimtest.spec.document import read_model
from claimtest.spec.fields import SCALES

SUFFIXES = (".yaml", ".yml")

_PACKAGE = Path(__file__).parents[1]
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
"""Holds the shipped claims/, audits/ and models/: inside a wheel, or at the top of a checkout."""


def is_yaml(path: Path) -> bool:
    # Editors and macOS leave hidden files beside the real ones.
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def yaml_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if is_yaml(path) and path.is_file())


@dataclass(frozen=True)
class NamedCard:
    name: str
    card: Card

    @property
    def marks(self) -> list[str]:
        return [*self.card.marks, self.name]


class Audits(dict[str, Path], Ordered):
    """Each audit's file, by its name."""

    def family(self, name: str) -> str:
        """As for a measure. A shipped audit in a folder belongs to the study of that name."""
        if not self[name].is_relative_to(top := SHIPPED / "audits"):
            return "workspace"
        return "general" if self[name].parent == top else self[name].parent.name


@dataclass(frozen=True)
class Workspace:
    root: Path

    def _files(self, folder: str) -> dict[str, Path]:
        roots = dict.fromkeys([SHIPPED, self.root])
        return {path.stem: path for root in roots for path in yaml_files(root / folder)}

    @cached_property
    def audits(self) -> Audits:
        found = Audits(self._files("audits"))
        return Audits(
            sorted(found.items(), key=lambda item: (*rank(found.family(item[0])), item[0]))
        )

    @cached_property
    def cards(self) -> dict[str, NamedCard]:
        cards: dict[str, NamedCard] = {}
        problems: list[Problem] = []
        for name, path in sorted(self._files("models").items()):
            try:
                cards[name] = NamedCard(name, read_model(path, Card))
            except FileError as error:
                problems += error.problems
        if problems:
            raise FileError(problems)
        return cards

    @cached_property
    def model_marks(self) -> set[str]:
        return {mark for named in self.cards.values() for mark in named.marks}

    @property
    def override_keys(self) -> set[str]:
        return {*SCALES, *self.model_marks}

    def model(self, text: str, folder: Path) -> NamedCard:
        """A card's name, a hub id, a path from `folder`, or `CARD=` either of the last two."""
        if text in self.cards:
            return self.cards[text]
        # A training run's folder often has its settings in its name, as in lr=0.1.
        whole = "=" not in text or os.path.isdir(folder / text)  # noqa: PTH112
        name, _, checkpoint = ("", "", text) if whole else text.partition("=")
        if not checkpoint:
            raise ClaimtestError(f'"{text}" names no model')
        card = Card.model_validate({"checkpoint": checkpoint}, context={"folder": folder})
        if not name:
            return NamedCard(self._name_of(Path(str(card.checkpoint))) or text, card)
        if name not in self.cards or self.cards[name].card.checkpoint is None:
            pretrained = [key for key, named in self.cards.items() if named.card.checkpoint]
            raise ClaimtestError(unknown("card", name, pretrained))
        moved = {"checkpoint": card.checkpoint, "revision": None}
        return NamedCard(name, self.cards[name].card.model_copy(update=moved))

    def _name_of(self, checkpoint: Path) -> str | None:
        """A folder has one name, by whatever path it is reached. A hub id keeps its own."""
        if not checkpoint.is_absolute():
            return None
        inside = checkpoint.is_relative_to(root := self.root.resolve())
        return f"./{checkpoint.relative_to(root).as_posix()}" if inside else checkpoint.as_posix()

    def _inside(self, path: Path) -> tuple[str, ...]:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).parts

    def holds_claims(self, path: Path) -> bool:
        """Whether `path` is, or lies under, a folder named claims."""
        return "claims" in self._inside(path)

    def claim_id(self, path: Path) -> str:
        """The path below `claims/`, without its suffix; elsewhere, the file's name."""
        parts = self._inside(path.with_suffix(""))
        starts = [index + 1 for index, part in enumerate(parts[:-1]) if part == "claims"]
        return "/".join(parts[starts[-1] if starts else -1 :])
