"""Markdown for a pull request or a CI job summary."""

import re
from collections.abc import Iterable, Sequence

from claimtest.report.outcomes import (
    Outcome,
    baseline_changes,
    by_model,
    grouped,
    outcomes,
    shared_errors,
)
from claimtest.report.readings import decisive_readings
from claimtest.report.wording import UNSETTLED, looks, one_line, setting, tally
from claimtest.spec.evidence import Evidence, Row

_HEADER = ["Claim", "Verdict", "Value and interval", "Required", "Published"]
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|^[-+]")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)]( |$))")
_WORD_JOINER = "&#8288;"
_AUTOLINK = re.compile(r"(?<=@)(?=[A-Za-z])|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=#)(?=\d)")


def escape(text: str) -> str:
    """One line that renders as `text`, and neither links anywhere nor mentions anyone."""
    plain = _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))
    return _AUTOLINK.sub(_WORD_JOINER, plain)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def changes(rows: list[Row]) -> list[str]:
    """Blocks that tell what differs from the baseline; none if nothing does."""
    items = [
        f"- **{escape(claim)}** on {escape(where)}: {escape(change)}"
        for claim, where, change in baseline_changes(rows)
    ]
    return ["## Changed against the baseline", "\n".join(items)] if items else []


def render(evidence: Evidence) -> str:
    models = by_model(evidence.results)
    blocks = ["# Evidence", *changes(evidence.results)]
    blocks += ["## Verdicts", _summary(models)] if models else ["No claim was run."]
    for model, found in models.items():
        blocks += _model(model, found)
    return "\n\n".join(blocks) + "\n"


def of_one_model(rows: list[Row]) -> str:
    """A table for a notebook's cell, which shows the audits survived too."""
    lines = [line for one in outcomes(rows) for line in _lines(one, {}, also=["survived"])]
    return f"**{escape(rows[0].model)}** ({setting(rows[0])})\n\n{table(_HEADER, lines)}"


def _summary(models: dict[str, list[Outcome]]) -> str:
    return table(
        ["Model", "Claims", "Audits", "Standing"],
        (
            [
                escape(model),
                tally(one.row for one in found if one.row),
                tally(audit for one in found for audit in one.audits),
                "; ".join(dict.fromkeys(setting(one.lead) for one in found)),
            ]
            for model, found in models.items()
        ),
    )


def _model(model: str, found: list[Outcome]) -> list[str]:
    errors = shared_errors(row for one in found for row in one.rows)
    blocks = [f"## {escape(model)}"]
    blocks += [f"**The same error in {n} rows:** {escape(text)}" for text, n in errors.items()]
    for label, group in grouped(found, lambda one: setting(one.lead)).items():
        lines = table(
            _HEADER,
            (line for one in group for line in _lines(one, errors)),
        )
        blocks += ["<details>" if group[0].smoke_test else "<details open>"]
        blocks[-1] += f"<summary>{label.capitalize()}</summary>"
        blocks += [lines, "</details>"]
    return blocks


def _lines(one: Outcome, errors: dict[str, int], also: Sequence[str] = ()) -> list[list[str]]:
    """The claim, then the audits that it did not survive, which are what a reviewer must see."""
    measured = decisive_readings(one.row) if one.row else []
    values = [escape(f"{reading.name} {reading.estimate}") for reading in measured]
    values += [looks(one.row)] if one.row and one.row.size else []
    if one.row and one.row.verdict in UNSETTLED and one.row.reason not in errors:
        values.append(escape(one.row.reason))
    lines = [
        [
            f"**{escape(one.lead.claim)}**",
            one.headline,
            "<br>".join(values),
            "<br>".join(escape(reading.required) for reading in measured),
            "<br>".join(escape(reading.source_values) for reading in measured),
        ]
    ]
    asked = ["moot"] * ("--all-audits" in one.lead.command)
    for audit in one.audited("failed", "reported", *UNSETTLED, *also, *asked):
        if audit.reason not in errors or one.verdict != "error":
            answer = "" if audit.reason in errors else escape(audit.reason)
            lines.append([f"↳ {escape(audit.key[2])}", audit.verdict, answer, "", ""])
    return lines
