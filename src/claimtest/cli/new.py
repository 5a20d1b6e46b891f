"""Write a commented claim that runs as it stands, with sample data if it needs some."""

import argparse
import shlex
from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap

from claimtest.cli.catalogue import as_yaml, find_measure, parameters, summary
from claimtest.cli.starting_points import Start, starting_point
from claimtest.cli.templating import create
from claimtest.code_digests import opts_in
from claimtest.errors import ClaimtestError, FileError, shown
from claimtest.measures.base import Measure
from claimtest.report.wording import one_line
from claimtest.run.claimfile import read_audit, read_claim
from claimtest.run.discovery import open_workspace
from claimtest.run.workspace import Workspace, is_yaml
from claimtest.spec.claim import Claim

WIDTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("measure", metavar="MEASURE", help="`claimtest list measures` shows them")
    add("file", nargs="?", type=Path, metavar="FILE", help="(default: claims/MEASURE.yaml)")


def run(options: argparse.Namespace) -> int:
    workspace = open_workspace(options.file or Path.cwd())
    measure = find_measure(options.measure)
    path = (options.file or workspace.root / "claims" / f"{measure.name}.yaml").absolute()
    if not is_yaml(path):
        raise ClaimtestError(f"{shown(path)}: a claim's file name must end in .yaml")
    start, sample = starting_point(measure), path.with_suffix(".csv")
    files = {sample: start.sample} if start.sample else {}
    if taken := [file for file in (path, *files) if file.exists() or file.is_symlink()]:
        raise ClaimtestError(f"{shown(taken[0])} exists; name another file after the measure")
    keys = {"data": sample.name, **start.keys}
    lines = [*_claim(measure, start, keys), *_audits(measure, workspace)]
    for file, content in {path: "\n".join([*lines, ""]).encode(), **files}.items():
        create(file, content)
        print(f"wrote {shown(file)}")
    print(_next_step(path, workspace))
    return 0


def _next_step(path: Path, workspace: Workspace) -> str:
    if not opts_in(workspace.root / "conftest.py"):
        return "\npytest runs claims only in a workspace; make one with `claimtest init .`"
    try:
        claim = read_claim(path, workspace).claim
    except FileError as error:
        return f"\nBefore it runs, fill in:\n{error}"
    model = "gpt2" if claim.models is None or "gpt2" in claim.models else claim.models[0]
    marks = shlex.quote(" and ".join(filter(None, [model, claim.opt_in])))
    return f"\nSet its threshold, then run it:\n  pytest {shlex.quote(shown(path))} -m {marks}"


def _comment(text: str, indent: str = "") -> list[str]:
    lead = f"{indent}# "
    return wrap(text, WIDTH, initial_indent=lead, subsequent_indent=lead, break_on_hyphens=False)


def _claim(measure: Measure, start: Start, keys: dict[str, object]) -> Iterator[str]:
    yield from _comment(f"{measure.name}: {summary(measure.function)}")
    if start.after:
        yield from _comment(f"The data, settings and threshold are those of {start.after}.")
    yield "statement: Say here, in one sentence, what you claim."
    yield ""
    columns = ", ".join(["prompt", *measure.columns])
    if "label" in start.parameters:
        columns += " and the one that `label` names"
    yield from _comment(
        f"A built-in set, or a file beside this one, with the columns {columns}. "
        "Rows that are not independent share a value in the column `group`. "
        "If your columns have other names:"
    )
    yield "#   data: {file: mine.csv, columns: {prompt: Sentence}, group: Item}"
    yield f"data: {as_yaml(keys.pop('data'))}"
    yield ""
    yield from _measure(measure, start)
    yield ""
    yield from _require(measure, start)
    for key in sorted(keys.keys() - {"require"}):
        yield ""
        yield from _comment(Claim.model_fields[key].description or "")
        yield f"{key}: {as_yaml(keys[key])}"
    yield ""
    yield "on_random: any  # What random weights should give: absent, present or any."
    yield ""


def _measure(measure: Measure, start: Start) -> Iterator[str]:
    yield "measure:"
    yield f"  name: {measure.name}"
    for each in sorted(parameters(measure.params), key=lambda it: it.name not in start.parameters):
        by_scale = [
            f"At {scale} scale the default is {as_yaml(defaults[each.name])}."
            for scale, defaults in measure.scales.items()
            if each.name in defaults
        ]
        yield ""
        yield from _comment(" ".join([each.meaning, *by_scale]), "  ")
        if each.name in start.parameters:
            yield f"  {each.name}: {as_yaml(start.parameters[each.name])}"
        else:
            yield f"  # {each.name}: {each.default or '(required)'}"


def _require(measure: Measure, start: Start) -> Iterator[str]:
    yield from _comment(
        "Set each threshold before the first run: {above: x}, {below: x} or {between: [x, y]}. "
        "The claim is supported if the whole 95% interval meets it. The statistics are:"
    )
    for name, stat in measure.statistics.items():
        none = "" if stat.none is None else f" No effect is {stat.none:g}."
        yield from wrap(
            f"{name}: {stat.meaning}{none}",
            WIDTH,
            initial_indent="#   ",
            subsequent_indent="#     ",
        )
    yield "require:"
    for name, limit in start.keys["require"].items():
        yield f"  {name}: {as_yaml(limit)}"
    yield "# because: Why the threshold stands where it does."


def _audits(measure: Measure, workspace: Workspace) -> Iterator[str]:
    yield from _comment(
        "Without `audits`, the measure's own are run wherever they fit the claim. "
        "`claimtest list audits` shows others."
    )
    yield "# audits:" if measure.audits else "# audits: [untrained]"
    for name in measure.audits:
        question = read_audit(workspace.audits[name]).question if name in workspace.audits else ""
        yield f"#   - {name}  # {one_line(question)}"
