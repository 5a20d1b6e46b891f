"""A claim file as pytest sees it: one item for each model, and one for each audit on it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from claimtest.errors import FileError, shown
from claimtest.plugin.passing import outcome
from claimtest.plugin.selection import AUDIT
from claimtest.run.claimfile import read_claim
from claimtest.run.runner import Job, jobs
from claimtest.spec.evidence import Row

if TYPE_CHECKING:
    from claimtest.plugin.session import ClaimSession

# The attribute of a test report that carries its row: JSON, so that xdist can send it.
ROW = "claimtest_row"


class ClaimCollector(pytest.File):
    def __init__(self, *, claims: ClaimSession, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.claims = claims

    def collect(self) -> Iterator[ClaimItem]:
        try:
            file = read_claim(self.path.resolve(), self.claims.workspace)
        except FileError as error:
            raise self.CollectError(str(error)) from None
        if (first := self.claims.ids.setdefault(file.id, file.path)) != file.path:
            raise self.CollectError(f'{shown(file.path)}:1: {shown(first)} is "{file.id}" too')
        selection = self.claims.selection
        for named in selection.models_for(file.path):
            for job in jobs(file, named, selection.opted_in(file, named)):
                name = f"{named.name}[{job.audit}]" if job.audit else named.name
                yield ClaimItem.from_parent(self, name=name, job=job, claims=self.claims)


class ClaimItem(pytest.Item):
    def __init__(self, *, job: Job, claims: ClaimSession, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.job, self.claims = job, claims
        self.row: Row | None = None
        for mark in (
            *job.file.marks,
            *claims.selection.marks_of(job.named),
            *([AUDIT] if job.audit else []),
        ):
            if claims.register_mark(mark):
                self.add_marker(mark)

    @property
    def line(self) -> int:
        return self.job.file.document.line(("audits",) if self.job.audit else ("require",))

    def runtest(self) -> None:
        runner, baseline = self.claims.runner, self.claims.baseline
        row = runner.run(self.job)
        self.row = row = row.model_copy(update={"baseline_change": baseline.change(row)})
        self.user_properties += [("verdict", row.verdict), ("reason", row.reason)]
        self.user_properties += [(name, row.statistics[name].value) for name in row.decisive]
        # Strict xfail would hide a change from refuted to error, so the comparison comes first.
        result, why = outcome(
            row, self.job.file.claim.on_random, baseline.match(row), baseline.moves(row)
        )
        if result == "expected failure":
            pytest.xfail(why)
        if result == "failed":
            lines = [f"{shown(self.path)}:{self.line}: {why}", runner.last_traceback]
            pytest.fail("\n".join(filter(None, lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"{self.job.file.id} on {self.name}"
