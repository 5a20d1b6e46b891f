"""Merge the evidence of separate jobs, and render it in every format."""

import argparse
import sys
from functools import reduce
from pathlib import Path
from shutil import get_terminal_size

from claimtest.errors import shown
from claimtest.report import findings, terminal
from claimtest.report.baseline import Baseline
from claimtest.report.files import read_evidence, write_evidence
from claimtest.report.merging import merge
from claimtest.spec.evidence import Evidence
from claimtest.store import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="evidence; of two, the later wins")
    add("--out", type=Path, metavar="DIR", help="merge into this folder and render it")
    add("--findings", type=Path, metavar="FILE", help="write a Markdown page of what was found")
    add("--baseline", type=Path, metavar="PATH", help="mark changes; exit 1 if there are any")


def run(options: argparse.Namespace) -> int:
    evidence = reduce(merge, map(read_evidence, options.paths), Evidence())
    rows, changed = evidence.results, False
    if options.baseline:
        baseline = Baseline(read_evidence(options.baseline))
        rows = [row.model_copy(update={"baseline_change": baseline.change(row)}) for row in rows]
        changed = any(row.baseline_change for row in rows)
    evidence = write_evidence(options.out, rows) if options.out else Evidence(results=rows)
    table = terminal.render(rows, width=get_terminal_size().columns, colour=sys.stdout.isatty())
    print(table or "The evidence has no rows.")
    if options.out:
        print(f"Evidence: {shown(options.out / 'evidence.html')}")
    if options.findings:
        write_atomically(options.findings, findings.render(evidence).encode())
        print(f"Findings: {shown(options.findings)}")
    return int(changed)
