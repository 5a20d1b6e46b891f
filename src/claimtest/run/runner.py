"""Turn a claim, or one of its audits, on one model into a row of evidence."""

import shlex
import time
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from claimtest.data.oddities import oddities
from claimtest.data.table import Table
from claimtest.errors import ClaimtestError, Undecidable, shown
from claimtest.measures.base import Result
from claimtest.models.runtime import Runtime
from claimtest.run import derived, provenance
from claimtest.run.auditing import Answer, run_audit
from claimtest.run.claimfile import ClaimFile
from claimtest.run.measuring import Bench
from claimtest.run.setup import Setup
from claimtest.run.workspace import NamedCard, Workspace
from claimtest.spec.evidence import Row, Standing
from claimtest.spec.fields import Scale
from claimtest.spec.figures import Histogram
from claimtest.stats.estimates import Array
from claimtest.stats.intervals import confidence, interval
from claimtest.stats.verdicts import ROUNDING, Finding, judge

Fields = dict[str, Any]


@dataclass(frozen=True)
class Job:
    file: ClaimFile
    named: NamedCard
    audit: str | None = None


def jobs(file: ClaimFile, named: NamedCard, opted_in: Iterable[str] = ()) -> list[Job]:
    """The claim and its audits on this model, or nothing if the claim does not run there."""
    claim = file.claim
    if claim.models is not None and not set(claim.models) & set(named.marks):
        return []
    takes = named.card.takes
    if claim.models is None and takes is not None and not set(takes) & set(file.marks):
        return []
    if claim.opt_in and named.card.checkpoint and claim.opt_in not in opted_in:
        return []
    return [Job(file, named, audit) for audit in (None, *file.audits)]


@dataclass
class Runner:
    workspace: Workspace
    runtime: Runtime = field(default_factory=Runtime)
    scale: Scale | None = None
    """None takes each card's own."""
    data: Path | None = None
    """Replaces every claim's data."""
    last_traceback: str | None = None
    """Set when the last row's error was not one of ours, and so may be a bug."""
    last_rows: Mapping[str, Array] = field(default_factory=dict)
    """Each prompt's own values in the last job, by column. An audit's are its variant's."""
    _tables: dict[str, Table] = field(default_factory=dict)

    def run(self, job: Job) -> Row:
        """Never raises for a claim that cannot run: that is a row whose verdict is `error`."""
        started, bench = time.perf_counter(), self._bench_for(job)
        fields = self._description(job, bench)
        self.last_traceback, self.last_rows = None, {}
        try:
            self._decide(job, bench, fields)
        except Undecidable as reason:
            fields |= {
                "verdict": "undecided" if job.audit else "inconclusive",
                "reason": str(reason),
            }
        except ClaimtestError as error:
            fields |= {"verdict": "error", "reason": str(error)}
        except Exception as error:
            self.last_traceback = traceback.format_exc()
            fields |= {"verdict": "error", "reason": f"{type(error).__name__}: {error}"}
        finished = datetime.now(UTC).isoformat(timespec="seconds")
        return Row(**fields, finished=finished, seconds=round(time.perf_counter() - started, 3))

    def _bench_for(self, job: Job) -> Bench:
        scale = self.scale or job.named.card.scale
        setup = Setup.of(job.file.claim, scale, job.named.marks).with_file(self.data)
        return Bench(
            job.file,
            job.named,
            setup,
            self.workspace,
            self.runtime,
            tables=self._tables,
            data=self.data,
        )

    def _decide(self, job: Job, bench: Bench, fields: Fields) -> None:
        """Fill `fields` step by step, so that an error's row says as much as was known."""
        audit = job.file.audits[job.audit] if job.audit else None
        fields["provenance"] = provenance.of_files(bench, audit)
        fields |= provenance.of_setup(bench, bench.setup, fields["provenance"])
        result, finding = _judge_claim(bench)
        layout, notes = provenance.layouts(bench)
        fields["provenance"] = fields["provenance"].model_copy(update={"layout": layout})
        if audit is None:
            data = bench.trial(bench.setup.first_point(job.file.claim.sweep)).data
            result = replace(result, notes=[*result.notes, *oddities(data), *notes])
            fields |= _findings(fields, result, list(fields["thresholds"]))
            fields |= {"verdict": finding.verdict, "reason": finding.reason}
            self.last_rows = result.rows
            return
        try:
            fields |= provenance.of_setup(
                bench, bench.setup.varied(audit.vary), fields["provenance"]
            )
            answer = run_audit(bench, audit, result)
        except Undecidable as reason:
            answer = Answer("undecided", str(reason))
        self.last_rows = answer.variant.rows
        fields |= _findings(fields, answer.variant, answer.decisive)
        # A variant's own figures repeat the claim's; only the draws are new.
        ranked = audit.expect == "outranks"
        fields["figures"] = [
            each for each in fields["figures"] if ranked and type(each) is Histogram
        ]
        fields |= {"verdict": answer.verdict, "reason": answer.reason}
        if finding.verdict == "error":
            fields |= {"verdict": "error", "reason": finding.reason}
        elif finding.verdict != "supported" and answer.verdict != "error":
            moot = f"The claim is {finding.verdict}, so there is nothing to audit."
            fields |= {"verdict": "moot", "reason": moot}

    def _description(self, job: Job, bench: Bench) -> Fields:
        claim, source = job.file.claim, job.file.claim.source
        audit = job.file.audits[job.audit] if job.audit else None
        thresholds = derived.spelled_out(claim.require, claim.sweep)
        fields: Fields = {
            "claim": job.file.id,
            "model": job.named.name,
            "audit": job.audit,
            "thresholds": thresholds,
            "given": derived.spelled_out(claim.given, claim.sweep),
            "level": confidence(len(thresholds) if not audit or audit.expect == "holds" else 1),
            "source": source and source.cite,
            "source_at": source and source.at,
            "standing": self._standing(job, bench.setup.scale),
            "random_weights": job.named.card.random,
            "scale": bench.setup.scale,
            "command": self._command(job, bench.setup.scale),
        }
        if audit is not None:
            share = audit.share if audit.expect == "halves" else None
            return fields | {"statement": audit.question, "expect": audit.expect, "share": share}
        prose = claim.model_dump(include={"statement", "because", "published", "deviations"})
        return fields | prose | {"notes": claim.remarks, "audits": list(job.file.audits)}

    def _standing(self, job: Job, scale: Scale) -> Standing:
        claim, name = job.file.claim, job.named.name
        if claim.source is None or name not in {*claim.published, *claim.source.models}:
            return "extension"
        # A card pointed at other files says nothing of whose weights those are.
        if self.workspace.cards.get(name) != job.named or job.named.card.random:
            return "extension"
        original = claim.source.data == "original" and self.data is None and scale == "full"
        return "replication" if original else "reconstruction"

    def _command(self, job: Job, scale: Scale) -> str:
        path, root, (name, card) = job.file.path, self.workspace.root, vars(job.named).values()
        if name in self.workspace.cards and self.workspace.cards[name] != job.named:
            name = f"{name}={card.checkpoint}"
        place = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
        words = ["pytest", place, f"--model={name}", f"--scale={scale}"]
        words += ["-m", job.file.claim.opt_in] if job.file.claim.opt_in else []
        words += [f"--data={shown(self.data)}"] if self.data else []
        words += [f"--dtype={self.runtime.dtype}"] if self.runtime.dtype != "float32" else []
        return shlex.join(words)


def _judge_claim(bench: Bench) -> tuple[Result, Finding]:
    claim, rounding = bench.file.claim, ROUNDING[bench.runtime.dtype]
    result = bench.measure(bench.setup)
    result.statistics.update(bench.preconditions())
    require, given = (
        derived.spelled_out(each, claim.sweep) for each in (claim.require, claim.given)
    )
    finding = judge(result.statistics, require, rounding=rounding)
    if given and finding.verdict != "error":
        precondition = judge(result.statistics, given, rounding=rounding)
        if precondition.verdict == "error":
            return result, precondition
        if precondition.verdict != "supported":
            return result, Finding(
                "inconclusive", f"A precondition is not met: {precondition.reason}"
            )
    return result, finding


def _findings(fields: Fields, result: Result, decisive: list[str]) -> Fields:
    """A row keeps the measure's own statistics, and those derived ones that the claim names."""
    published = [name for values in fields.get("published", {}).values() for name in values]
    named = {*decisive, *fields["thresholds"], *fields["given"], *published}
    statistics = {
        name: interval(estimate, fields["level"])
        for name, estimate in result.statistics.items()
        if name in named or " " not in name
    }
    notes = [*fields.get("notes", []), *result.notes]
    return {
        "statistics": statistics,
        "decisive": decisive,
        "notes": notes,
        "figures": result.figures,
    }
