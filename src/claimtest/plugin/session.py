"""The hooks of a run that reaches claims: collection, order, evidence and the closing table."""

import os
import re
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from claimtest import progress
from claimtest.errors import ClaimtestError, shown
from claimtest.models.runtime import Runtime
from claimtest.plugin.exporting import Exporter
from claimtest.plugin.items import ROW, ClaimCollector, ClaimItem
from claimtest.plugin.selection import Selection, choices
from claimtest.plugin.signals import Signals
from claimtest.plugin.workers import Dispatcher, take_share
from claimtest.report import terminal
from claimtest.report.baseline import Baseline
from claimtest.report.files import read_evidence, write_evidence
from claimtest.report.wording import counted
from claimtest.run.runner import Runner
from claimtest.run.workspace import Workspace, is_yaml
from claimtest.spec.evidence import Evidence, Row
from claimtest.store import Store

_PYTESTS_OWN = {"skip", "skipif", "xfail", "filterwarnings", "usefixtures", "parametrize"}


class ClaimSession:
    def __init__(self, config: pytest.Config, workspace: Workspace) -> None:
        self.config, self.workspace = config, workspace
        self.selection = Selection(config, workspace)
        self.is_worker = hasattr(config, "workerinput")
        option = config.option
        self.runner = Runner(
            workspace, self._runtime(), option.scale, self._data(), option.size, option.all_audits
        )
        baseline = self._path("baseline")
        self.baseline = Baseline(read_evidence(baseline) if baseline else Evidence())
        self.evidence = self._path("evidence") or workspace.root / "reports" / "latest"
        self.ids: dict[str, Path] = {}
        self.rows: list[Row] = []
        self._marks: set[str] = set()
        self._closing_line = ""
        if not self.is_worker and (self.evidence / "evidence.json").exists():
            read_evidence(self.evidence)  # A run's evidence joins it, so it must open.
        config.pluginmanager.register(Dispatcher(len(self.selection.names)))
        export = self._path("export")
        self.exporter = Exporter(export, is_worker=self.is_worker) if export else None
        if self.exporter:
            config.pluginmanager.register(self.exporter)
        if not self.is_worker:
            self._signals = Signals(config)
        # Opened before capture resumes, this reaches the terminal while a test runs.
        stream = os.fdopen(os.dup(2), "w")
        progress.send_to(stream)
        config.add_cleanup(stream.close)
        config.add_cleanup(lambda: progress.send_to(None))

    def _path(self, option: str) -> Path | None:
        given = self.config.getoption(option)
        return given and (self.config.invocation_params.dir / Path(given).expanduser()).resolve()

    def _data(self) -> Path | None:
        if (path := self._path("data")) and not path.exists():
            raise ClaimtestError(f"--data: {shown(path)} does not exist")
        return path or None

    def _runtime(self) -> Runtime:
        option = self.config.option
        if option.device and not re.fullmatch(r"[a-z]+(:\d+)?", option.device):
            raise ClaimtestError(
                f'--device: "{option.device}" is not like cpu, cuda, cuda:1 or mps'
            )
        store = Store(self._path("store"))
        place = take_share(vars(self.config)["workerinput"]) if self.is_worker else None
        return Runtime(store, option.device, option.dtype, option.trust_remote_code, place)

    def register_mark(self, mark: str) -> bool:
        """False for a folder or tag whose name pytest would refuse, or act on."""
        if mark in _PYTESTS_OWN or not re.fullmatch(r"[^\W_][\w./-]*", mark):
            return False
        if mark not in self._marks:
            self._marks.add(mark)
            self.config.addinivalue_line("markers", f"{mark}: set by claimtest")
        return True

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        named = parent.session.isinitpath(file_path)
        if is_yaml(file_path) and (named or self.workspace.holds_claims(file_path.resolve())):
            return ClaimCollector.from_parent(parent, path=file_path, claims=self)
        return None

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Keep each model's claims together, so that it is loaded once; and among them those on
        the same data, so that each finds the passes that the last one kept."""
        models = {name: place for place, name in enumerate(self.selection.names)}
        data: dict[object, int] = {}

        def place(item: pytest.Item) -> tuple[int, int]:
            if not isinstance(item, ClaimItem):
                return -1, 0
            read = repr([item.job.file.claim.data.get(key) for key in ("set", "file", "templates")])
            return models[item.job.named.name], data.setdefault(read, len(data))

        items.sort(key=place)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if self.ids and not session.items and not session.testsfailed and not self.is_worker:
            self._closing_line = (
                "No claim was selected. Check -m and -k, and each claim's `models` and `opt_in`. "
                f"{choices(self.workspace)}"
            )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "call" and isinstance(item, ClaimItem) and item.row is not None:
            vars(report).update({ROW: item.row.model_dump_json(), "verdict": item.row.verdict})
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, ROW) and not self.is_worker:
            self.rows.append(Row.model_validate_json(getattr(report, ROW)))

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, Any]:
        status = yield
        if not hasattr(report, ROW):
            return status
        category, letter, _ = status
        colour = {"passed": "green", "failed": "red"}.get(category, "yellow")
        return category, letter, (vars(report)["verdict"].upper(), {colour: True})

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Also reached after Ctrl-C or SIGTERM, so the rows finished by then are written."""
        if not self.rows:
            return
        self._signals.ignore()
        try:
            kept = {row.key: row for row in write_evidence(self.evidence, self.rows).results}
            self._closing_line = f"Evidence: {shown(self.evidence / 'evidence.html')}"
            if smaller := sum(kept.get(row.key) != row for row in self.rows):
                self._closing_line += (
                    f"\nIt keeps a larger run in place of {counted(smaller, 'row')} of this one, "
                    f"which are in {shown(self.evidence / 'runs')}."
                )
        except (ClaimtestError, OSError) as error:
            session.exitstatus = pytest.ExitCode.INTERNAL_ERROR
            self._closing_line = (
                f"The evidence could not be written: {error}\n"
                "The results are in the store; run again with another --evidence=DIR."
            )

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.rows:
            writer = self.config.get_terminal_writer()
            terminalreporter.section("evidence")
            table = terminal.render(self.rows, width=writer.fullwidth, colour=writer.hasmarkup)
            terminalreporter.write_line(table)
            for line in self.exporter.summary() if self.exporter else ():
                terminalreporter.write_line(line)
        if self._closing_line:
            terminalreporter.write_line(self._closing_line)
