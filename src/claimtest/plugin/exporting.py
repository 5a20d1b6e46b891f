"""`--export`: a CSV of each prompt's own values, for every row of evidence that has them."""

from collections.abc import Generator
from pathlib import Path
from urllib.parse import quote

import pytest

from claimtest.errors import shown
from claimtest.plugin.items import ROW, ClaimItem
from claimtest.report import spreadsheet
from claimtest.report.files import encoded
from claimtest.report.wording import counted
from claimtest.spec.evidence import Row
from claimtest.store import write_atomically

# The attribute of a test report that carries the CSV, since a worker may be on another host.
CSV = "claimtest_csv"


def file_of(row: Row) -> str:
    """`claim/model.csv` or `claim/model+audit.csv`. Quoting keeps different names apart."""
    names = [quote(encoded(name), safe="") for name in (row.model, row.audit) if name]
    return f"{row.claim}/{'+'.join(names)}.csv"


class Exporter:
    def __init__(self, folder: Path, *, is_worker: bool) -> None:
        self.folder, self.is_worker = folder, is_worker
        self.written = 0
        self.lacking: list[Row] = []
        self.error: OSError | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "call" and isinstance(item, ClaimItem) and item.claims.runner.last_rows:
            vars(report)[CSV] = encoded(spreadsheet.of_columns(item.claims.runner.last_rows))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.is_worker or not hasattr(report, ROW):
            return
        row = Row.model_validate_json(getattr(report, ROW))
        path = self.folder / file_of(row)
        try:
            # Pytest keeps every report to the end, so the values are taken off it.
            if content := vars(report).pop(CSV, None):
                write_atomically(path, content)
                self.written += 1
            else:
                self.lacking.append(row)
                path.unlink(missing_ok=True)  # An earlier run's values would pass for this one's.
        except OSError as error:
            self.error = error

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.error:
            session.exitstatus = pytest.ExitCode.INTERNAL_ERROR

    def summary(self) -> list[str]:
        lines = [f"Exported: {counted(self.written, 'file')} in {shown(self.folder)}"]
        if self.lacking:
            names = sorted({row.measure.get("name", row.claim) for row in self.lacking})
            count = counted(len(self.lacking), "row")
            lines.append(f"No per-prompt values, and so no file, for {count}: {', '.join(names)}.")
        if self.error:
            lines.append(
                f"The export is incomplete: {self.error}\n"
                "The results are in the store; run again with another --export=DIR."
            )
        return lines
