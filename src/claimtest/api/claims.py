"""Run a claim, from a file or a mapping."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from inspect import isfunction
from pathlib import Path
from typing import Any, NoReturn

from pydantic_core import to_jsonable_python

from claimtest.api.states import Location, as_model
from claimtest.data.tables import plain_data
from claimtest.engine.model import Model
from claimtest.errors import ByName, ClaimtestError, FileError, unknown
from claimtest.language.metrics.base import Metric
from claimtest.language.parts import Part, plain
from claimtest.report import markdown, terminal
from claimtest.report.files import write_evidence
from claimtest.report.outcomes import Outcome
from claimtest.run.claimfile import ClaimFile, claim_in, read_claim
from claimtest.run.discovery import open_workspace
from claimtest.run.runner import Runner, jobs
from claimtest.run.workspace import NamedCard, Workspace
from claimtest.spec.document import Document
from claimtest.spec.evidence import Statistic
from claimtest.spec.fields import RUN_SCALES, RunScale
from claimtest.stats.estimates import Array


@dataclass(frozen=True, repr=False)
class ClaimRun(Outcome):
    """One claim on one model: `verdict`, `headline`, `statistics`, `row` and `audits`."""

    per_prompt: dict[str, Array] = field(default_factory=dict)
    """Each prompt's own values by column, as `pandas.DataFrame` takes them."""

    @property
    def statistics(self) -> dict[str, Statistic]:
        return ByName("statistic", self.lead.statistics)

    def records(self) -> list[dict[str, Any]]:
        """One for each row and statistic, as `pandas.DataFrame` takes them."""
        return [
            row.model_dump(include={"claim", "model", "audit", "verdict"})
            | {"statistic": name, **found.model_dump()}
            for row in self.rows
            for name, found in row.statistics.items()
        ]

    def save(self, folder: Location) -> None:
        """Merge the rows into an evidence folder, and render it."""
        write_evidence(Path(folder), self.rows)

    def __repr__(self) -> str:
        return terminal.render(self.rows, width=100, colour=False)

    def _repr_markdown_(self) -> str:
        return markdown.of_one_model(self.rows)


def run_claim(
    claim: Location | Mapping[str, Any],
    model: Model | Location,
    *,
    scale: RunScale | None = None,
    size: int | None = None,
    audits: bool = True,
    all_audits: bool = False,
    name: str = "unnamed",
) -> ClaimRun:
    """Run a claim file, or a mapping with the same keys, whose id is then `name`.

    A claim that cannot run raises `ClaimtestError`; an audit that cannot is a row of `error`.
    """
    if scale not in (None, *RUN_SCALES):
        raise ClaimtestError(unknown("scale", scale, RUN_SCALES))
    if size is not None and not (type(size) is int and size > 0):
        raise ClaimtestError(f"size is a whole number above 0; found {size!r:.60}")
    model = as_model(model)
    if model.untrained_seed is not None:
        raise ClaimtestError("run the claim on the model itself, with the audit `untrained`")
    if isinstance(claim, Mapping):
        workspace = open_workspace(Path.cwd())
        file = _from_mapping(claim, name, workspace)
    else:
        workspace = open_workspace(Path(claim))
        file = read_claim(Path(claim).resolve(), workspace)
    work = jobs(file, NamedCard(model.name, model.card), [file.claim.opt_in or ""])
    if not work:
        raise ClaimtestError(f"{file.id} does not run on {model.name}; see its `models`")
    runner = Runner(workspace, model.runtime, scale, size=size, all_audits=all_audits)
    first = runner.run(work[0])
    if first.verdict == "error":
        raise ClaimtestError("\n".join(filter(None, [first.reason, runner.last_traceback])))
    values = ByName("column", runner.last_rows)
    rows = [first, *(map(runner.run, work[1:]) if audits else ())]
    if isinstance(claim, Mapping):  # There is no file for pytest to run again.
        rows = [row.model_copy(update={"command": ""}) for row in rows]
    return ClaimRun(rows, values)


def _written(value: object) -> object:
    """With each part of the language, and each measure's function, as YAML would give it."""
    if isinstance(value, Part):
        named = {"name": value.name} if isinstance(value, Metric) else {}
        return named | value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {key: _written(item) for key, item in value.items()}
    return value.__name__.replace("_", "-") if isfunction(value) else value


def _refused(value: object) -> NoReturn:
    raise ClaimtestError(f"a claim holds only what YAML could, and not {value!r:.60}")


def _from_mapping(claim: Mapping[str, Any], name: str, workspace: Workspace) -> ClaimFile:
    keys = {key: plain_data(value) if key == "data" else value for key, value in claim.items()}
    document = Document(
        Path.cwd() / f"{name}.yaml", to_jsonable_python(_written(plain(keys)), fallback=_refused)
    )
    try:
        return replace(claim_in(document, workspace), id=name)
    except FileError as error:
        causes = [
            each.cause if each.path == document.path else str(each) for each in error.problems
        ]
        raise ClaimtestError("\n".join(causes)) from None
