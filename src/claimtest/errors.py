"""Errors whose message is meant for the user, and is shown without a traceback."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

MOST_LISTED = 100


class ClaimtestError(Exception):
    """Something the user can put right; the message says what."""


@dataclass(frozen=True, order=True)
class Problem:
    """One mistake in one file."""

    path: Path
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{shown(self.path)}:{self.line}: {self.cause}"


class FileError(ClaimtestError):
    """Every mistake found in one pass over a claim, audit, card or data file."""

    SHOWN = 30

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        lines = [str(problem) for problem in self.problems[: self.SHOWN]]
        if len(self.problems) > self.SHOWN:
            lines.append(f"and {len(self.problems) - self.SHOWN} more")
        super().__init__("\n".join(lines))


class DataError(ClaimtestError):
    """The data cannot be measured as asked."""


class ModelError(ClaimtestError):
    """The model cannot be fetched, loaded or run as asked."""


class Undecidable(ClaimtestError):
    """The run was sound but cannot decide the claim, so the verdict is inconclusive."""


class UnknownName(ClaimtestError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class ByName(dict[str, T]):
    """A dictionary that says what it does have."""

    def __init__(self, kind: str, entries: Mapping[str, T]) -> None:
        super().__init__(entries)
        self.kind = kind

    def __missing__(self, name: str) -> T:
        raise UnknownName(unknown(self.kind, name, self))


def shown(path: Path) -> str:
    """A path as the user would type it: relative when it lies under the working folder."""
    here = Path.cwd()
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


class Ordered:
    """Marks choices that `unknown` lists as they come, the likeliest first."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, with the nearest choice or else all of them."""
    known = list(choices) if isinstance(choices, Ordered) else sorted(set(choices))
    close = get_close_matches(str(name).lower(), known, n=1, cutoff=0.7)
    listed = ", ".join(known if len(known) <= MOST_LISTED else [*known[:3], "...", known[-1]])
    hint = f'did you mean "{close[0]}"?' if close else f"choose from {listed or 'none'}"
    return f'unknown {kind} "{name}"; {hint}'
