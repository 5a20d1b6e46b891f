"""Reading, merging and writing the files of an evidence folder."""

import json
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from claimtest.errors import ClaimtestError, shown
from claimtest.report import html, latex, markdown, spreadsheet
from claimtest.report.merging import merge
from claimtest.report.outcomes import grouped
from claimtest.spec.evidence import Evidence, Row
from claimtest.store import write_atomically

EVIDENCE = "evidence.json"
RENDERERS = {
    ".md": markdown.render,
    ".csv": spreadsheet.render,
    ".html": html.render,
    ".tex": latex.render,
}


def read_evidence(path: Path) -> Evidence:
    """Read a JSON file, or the evidence.json of a folder."""
    file = path / EVIDENCE if path.is_dir() else path
    try:
        content = json.loads(file.read_bytes())
    except OSError as error:
        raise ClaimtestError(f"{shown(file)}: cannot read evidence: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ClaimtestError(f"{shown(file)}: damaged evidence, not JSON: {error}") from error
    match content:
        case {"format": int(found)} if found > Evidence().format:
            raise ClaimtestError(
                f"{shown(file)}: evidence of format {found} is newer than this claimtest, "
                f"which reads format {Evidence().format}; upgrade claimtest"
            )
        case {"format": _, "results": _}:
            return _validated(content, file)
    raise ClaimtestError(f'{shown(file)}: not evidence, which has "format" and "results"')


def _validated(content: object, file: Path) -> Evidence:
    try:
        evidence = Evidence.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise ClaimtestError(f"{shown(file)}: damaged evidence at {cause}") from error
    for key, rows in grouped(evidence.results, lambda row: row.key).items():
        if len(rows) > 1:  # A git merge that keeps both sides does this.
            name = " ".join(key).strip()
            raise ClaimtestError(f"{shown(file)}: damaged evidence: {len(rows)} rows for {name}")
    return evidence


def write_evidence(folder: Path, rows: Iterable[Row]) -> Evidence:
    """Save a run's rows under runs/, merge them into the folder's evidence, and render it."""
    run = Evidence(results=list(rows))
    name = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{uuid.uuid4().hex[:8]}"
    saved = folder / "runs" / f"{name}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            write_atomically(saved, to_json(merge(Evidence(), run)))
            earlier = _stored(folder / EVIDENCE, saved)
            evidence = merge(earlier, run)
            # Evidence that came from git has no copy under runs/ yet.
            if (lost := _lost_to_errors(earlier, run, evidence)).results:
                write_atomically(saved.with_name(f"{name}-replaced.json"), to_json(lost))
            write_atomically(folder / EVIDENCE, to_json(evidence))
            write_renderings(folder, evidence)
    except OSError as error:
        raise ClaimtestError(
            f"cannot write evidence to {shown(folder)}: {error}. "
            "Free some space, or name another folder with --evidence=DIR."
        ) from error
    return evidence


def write_renderings(folder: Path, evidence: Evidence) -> None:
    for suffix, render in RENDERERS.items():
        write_atomically((folder / EVIDENCE).with_suffix(suffix), encoded(render(evidence)))


def _stored(file: Path, saved: Path) -> Evidence:
    try:
        return read_evidence(file) if file.exists() else Evidence()
    except ClaimtestError as error:
        advice = f"Restore or remove that file. This run's rows are in {shown(saved)}."
        raise ClaimtestError(f"{error}\n{advice}") from error


def _lost_to_errors(earlier: Evidence, run: Evidence, merged: Evidence) -> Evidence:
    failed = {row.key[:2] for row in run.results if row.verdict == "error"}
    kept = {row.key: row for row in merged.results}
    at_risk = (row for row in earlier.results if row.key[:2] in failed and row.verdict != "error")
    return Evidence(results=[row for row in at_risk if kept.get(row.key) is not row])


def to_json(evidence: Evidence) -> bytes:
    """One row a line and no defaults, so that git shows which rows changed."""
    rows = ",\n".join(map(_line, evidence.results))
    return encoded(f'{{"format":{evidence.format},"results":[\n{rows}\n]}}\n')


def _line(row: Row) -> str:
    fields = row.model_dump(mode="json", exclude_defaults=True)
    always = {"claim", "model", "audit", "verdict", "reason", "scale"}
    fields["statistics"] = {
        name: found.model_dump(include={"value", "low", "high"}) | fields["statistics"][name]
        for name, found in row.statistics.items()
    }
    if row.figures:  # A figure's kind is a default, and cannot be read back without it.
        pairs = zip(row.figures, fields["figures"], strict=True)
        fields["figures"] = [{"kind": figure.kind} | data for figure, data in pairs]
    line = row.model_dump(include=always) | fields
    return json.dumps(line, ensure_ascii=False, separators=(",", ":"))


def encoded(text: str) -> bytes:
    """A file name that is not UTF-8 reaches us as lone surrogates, which must not stop a write."""
    return text.encode(errors="backslashreplace")
