"""Show the claims, measures, audits, models and data sets that there are."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from shutil import get_terminal_size
from textwrap import fill
from typing import Any

from claimtest.cli.catalogue import as_yaml, find_measure, needs, parameters, summary
from claimtest.data.source import SETS
from claimtest.errors import ClaimtestError, FileError, unknown
from claimtest.measures.base import MEASURES
from claimtest.report.wording import one_line
from claimtest.run.claimfile import read_audit, read_claim
from claimtest.run.discovery import open_workspace
from claimtest.run.workspace import Workspace, yaml_files

Entries = dict[str, str]
"""A description for each name."""

WIDEST_NAME = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", choices=KINDS, help="(default: every kind)")
    parser.add_argument("name", nargs="?", help="show one; a measure or data set in full")


def run(options: argparse.Namespace) -> int:
    workspace = open_workspace(Path.cwd())
    if options.name is None:
        kinds = [options.kind] if options.kind else KINDS
        blocks = [block for kind in kinds for block in _blocks(kind, workspace)]
    elif options.kind == "measures":
        blocks = _measure_in_full(options.name)
    else:
        entries = KINDS[options.kind](workspace)
        if options.name not in entries:
            raise ClaimtestError(unknown("name", options.name, entries))
        blocks = [_block(options.kind, {options.name: entries[options.name]})]
        if options.kind == "data":
            blocks.append(_block("options", _settings(SETS[options.name])))
    print("\n\n".join(blocks))
    return 0


def _blocks(kind: str, workspace: Workspace) -> list[str]:
    """The general entries and the workspace's own, and then those of each study."""
    entries = KINDS[kind](workspace)
    homes: dict[str, Any] = {"measures": MEASURES, "audits": workspace.audits, "data": SETS}
    sections: dict[str, Entries] = {kind: {}}
    for name, text in entries.items():
        home = homes[kind].family(name) if kind in homes else "general"
        heading = kind if home in ("general", "workspace") else f"{kind} of the {home} study"
        sections.setdefault(heading, {})[name] = text
    return [_block(heading, own) for heading, own in sections.items()]


def _described(paths: Iterable[tuple[str, Path]], describe: Callable[[Path], str]) -> Entries:
    """A file with mistakes is still listed, so that it hides no other."""
    entries = {}
    for name, path in paths:
        try:
            entries[name] = describe(path)
        except FileError:
            entries[name] = "(has mistakes; `claimtest check` shows them)"
    return entries


def _claims(workspace: Workspace) -> Entries:
    paths = [(workspace.claim_id(path), path) for path in yaml_files(workspace.root / "claims")]
    return _described(paths, lambda path: read_claim(path, workspace).claim.statement)


def _audits(workspace: Workspace) -> Entries:
    def describe(path: Path) -> str:
        audit = read_audit(path)
        return f"{audit.question} ({audit.expect}; varies {', '.join(audit.vary)})"

    return _described(workspace.audits.items(), describe)


def _measures(_workspace: Workspace) -> Entries:
    return {name: summary(measure.function) for name, measure in MEASURES.items()}


def _models(workspace: Workspace) -> Entries:
    entries = {}
    for name, named in workspace.cards.items():
        card = named.card
        origin = card.checkpoint or f"{(card.architecture or {}).get('model_type')} architecture"
        parts = [
            origin,
            "random weights" * card.random,
            "trained on first use" * bool(card.training),
            f"{card.scale} scale",
        ]
        entries[name] = "; ".join(filter(None, [*parts, *(f"marked {m}" for m in card.marks)]))
    return entries


def _data(_workspace: Workspace) -> Entries:
    return {name: summary(source) for name, source in SETS.items()}


KINDS = {
    "claims": _claims,
    "measures": _measures,
    "audits": _audits,
    "models": _models,
    "data": _data,
}


def _settings(model: type) -> Entries:
    return {
        each.name: f"{each.meaning} ({f'default {each.default}' if each.default else 'required'})"
        for each in parameters(model)
    }


def _measure_in_full(name: str) -> list[str]:
    measure = find_measure(name)
    statistics = {
        key: stat.meaning + ("" if stat.none is None else f" (no effect: {as_yaml(stat.none)})")
        for key, stat in measure.statistics.items()
    }
    opening = " ".join([f"{name}:", summary(measure.function), *needs(measure)])
    return [
        fill(opening, get_terminal_size().columns, break_on_hyphens=False),
        _block("parameters", _settings(measure.params)),
        _block("statistics", statistics),
    ]


def _block(heading: str, entries: Entries) -> str:
    column = min(max(map(len, entries), default=0), WIDEST_NAME)
    lines = [
        fill(
            one_line(text) or "-",
            max(get_terminal_size().columns, column + 44),
            initial_indent=f"  {one_line(name):{column}}  ",
            subsequent_indent=" " * (column + 4),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for name, text in entries.items()
    ]
    return "\n".join([heading, *(lines or ["  none"])])
