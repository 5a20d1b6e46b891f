"""The HTML report: one file that needs no network."""

import json
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from claimtest.report import wording
from claimtest.report.forest import ForestPlot, forests
from claimtest.report.outcomes import (
    Outcome,
    baseline_changes,
    by_model,
    by_source,
    newest,
    shared_errors,
)
from claimtest.report.plots import draw
from claimtest.report.readings import decisive_readings, readings
from claimtest.spec.evidence import Evidence, Row

SYMBOLS = {
    "supported": "✓",
    "survived": "✓",
    "refuted": "✗",
    "failed": "✗",
    "inconclusive": "?",
    "undecided": "?",
    "reported": "i",
    "error": "!",
}


@dataclass(frozen=True)
class Section:
    """One claim, with what its models have in common said once."""

    outcomes: dict[str, Outcome]
    """By model."""
    row: Row
    deviations: list[str]
    notes: list[str]
    forests: list[ForestPlot]


def _section(found: list[Outcome]) -> Section:
    claims = [one.row for one in found if one.row]
    # Random weights would stretch the axis, and look like evidence beside trained ones.
    drawn = [row for row in claims if not row.random_weights] or claims
    return Section(
        {one.lead.model: one for one in found},
        newest(found),
        _in_all([one.lead.deviations for one in found]),
        _in_all([one.lead.notes for one in found]),
        forests(drawn),
    )


def _in_all(lists: list[list[str]]) -> list[str]:
    return [item for item in lists[0] if all(item in other for other in lists)]


def _anchor(*names: str) -> str:
    return ":".join(quote(name, errors="backslashreplace") for name in names)


def _tags(one: Outcome) -> list[str]:
    """What the verdict filter finds it under. Random weights support and refute nothing."""
    tags = {row.verdict for row in one.rows if not one.smoke_test or row.verdict == "error"}
    marks = {"smoke-test": one.smoke_test, "changed": any(r.baseline_change for r in one.rows)}
    return [*sorted(tags), *(name for name, applies in marks.items() if applies)]


def _provenance(row: Row) -> dict[str, object]:
    made = row.provenance
    measure = json.dumps(row.measure, ensure_ascii=False, default=str) if row.measure else ""
    facts: dict[str, object] = {"measure": measure}
    facts |= dict(made) | {"versions": ", ".join(map(" ".join, made.versions.items()))}
    facts |= {"finished": row.finished, "seconds": wording.number(row.seconds)}
    return {name.replace("_", " "): fact for name, fact in facts.items() if fact not in ("", None)}


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("claimtest.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "anchor": _anchor,
        "decisive_readings": decisive_readings,
        "draw": draw,
        "forests": forests,
        "provenance": _provenance,
        "readings": readings,
        "symbols": SYMBOLS,
        "tags": _tags,
        "wording": wording,
    }
    return environment.get_template("report.html")


def render(evidence: Evidence) -> str:
    rows = evidence.results
    models = by_model(rows)
    sources = {source: list(map(_section, claims)) for source, claims in by_source(rows).items()}
    present = {tag for found in models.values() for one in found for tag in _tags(one)}
    return _template().render(
        models=models,
        sources=sources,
        verdicts=[tag for tag in (*wording.VERDICTS, "changed", "smoke-test") if tag in present],
        changes=baseline_changes(rows),
        errors={
            model: shared_errors(row for one in found for row in one.rows)
            for model, found in models.items()
        },
        claims=sum(map(len, sources.values())),
        finished=max((row.finished for row in rows), default=""),
    )
