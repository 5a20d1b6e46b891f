"""Which models a command line names."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pytest

from claimtest.errors import ClaimtestError, FileError, unknown
from claimtest.run.claimfile import ClaimFile, read_claim
from claimtest.run.workspace import NamedCard, Workspace, is_yaml, yaml_files

AUDIT = "audit"


def words_in(expression: str) -> list[tuple[str, bool]]:
    """The marks that a `-m` expression mentions, and whether each stands under no `not`."""
    found, negated, flipped = [], [False], False
    for word in re.findall(r"[()]|[^\s()]+", re.sub(r"\([^()]*=[^()]*\)", "", expression)):
        if word == "(":
            negated.append(negated[-1] != flipped)
        elif word == ")":
            negated = negated[:-1] or negated
        elif word not in ("and", "or", "not"):
            found.append((word, negated[-1] == flipped))
        flipped = word == "not" and not flipped
    return found


class Selection:
    """The models that `-m`, `--model` and node ids name. Naming none, or an unknown word, fails."""

    def __init__(self, config: pytest.Config, workspace: Workspace) -> None:
        mentioned, here = words_in(config.option.markexpr), config.invocation_params.dir
        self.words = {word for word, _ in mentioned}
        _refuse_unknown(self.words, config, workspace)
        marked = {n: card for n, card in workspace.cards.items() if self.words & set(card.marks)}
        given = [workspace.model(text, here) for text in config.option.model]
        self.everywhere = marked | {named.name: named for named in given}
        self.pasted: dict[Path, dict[str, NamedCard]] = {}
        """For a claim's file, the models of the node ids that name it."""
        for place, _, test in (arg.partition("::") for arg in config.args):
            if is_yaml(path := (here / place).resolve()) and (name := test.partition("[")[0]):
                named = self.everywhere.get(name) or workspace.model(name, workspace.root)
                self.pasted.setdefault(path, {})[name] = named
        pasted = [named for own in self.pasted.values() for named in own.values()]
        self.names = list(dict.fromkeys([*self.everywhere, *(named.name for named in pasted)]))
        if not self.names:
            raise ClaimtestError(
                "name the models to run on, with -m NAME or --model=HUB_ID_OR_FOLDER.\n"
                f"{choices(workspace)}"
            )
        self._asked_for = {named.name for named in (*given, *pasted)}
        self._lent = {word for word, wanted in mentioned if wanted} & workspace.model_marks

    def models_for(self, path: Path) -> list[NamedCard]:
        return list((self.everywhere | self.pasted.get(path, {})).values())

    def opted_in(self, file: ClaimFile, named: NamedCard) -> list[str]:
        """A node id asks for its claim as plainly as `-m` could."""
        pasted = named.name in self.pasted.get(file.path, {})
        return [*self.words, *([file.claim.opt_in or ""] if pasted else [])]

    def marks_of(self, named: NamedCard) -> list[str]:
        """A model that is asked for by name counts as each model that `-m` asks for too."""
        return [*named.marks, *(sorted(self._lent) if named.name in self._asked_for else [])]


def choices(workspace: Workspace) -> str:
    return f"Models and their marks: {', '.join(sorted(workspace.model_marks))}"


def _refuse_unknown(words: Iterable[str], config: pytest.Config, workspace: Workspace) -> None:
    registered = {re.split(r"[:(]", line)[0].strip() for line in config.getini("markers")}
    known = {AUDIT, *workspace.model_marks, *config.option.model}
    if not (strange := set(words) - known - registered):
        return
    given = [config.invocation_params.dir / arg.partition("::")[0] for arg in config.args]
    for place in {workspace.root / "claims", *(path.resolve() for path in given)}:
        for path in [place] if place.is_file() else yaml_files(place):
            if path == place or workspace.holds_claims(path):
                known.update(workspace.claim_id(path).split("/")[:-1])
                with suppress(FileError):  # Collection reports it.
                    known.update(read_claim(path, workspace).marks)
    if strange := strange - known:
        lines = [f"-m: {unknown('word', word, known)}" for word in sorted(strange)]
        others = ", ".join(sorted(known - workspace.model_marks))
        raise ClaimtestError("\n".join([*lines, choices(workspace), f"Other marks: {others}"]))
