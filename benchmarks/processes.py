"""Run Python afresh, as a user's command would."""

import os
import shutil
import subprocess
import sys
from collections.abc import Container, Sequence
from pathlib import Path
from time import perf_counter

import pytest

from benchmarks.contest import Timed
from claimtest.report.files import read_evidence


def environment(source: Path | None = None) -> dict[str, str]:
    """Bytecode is kept, as it is for an installed library, so that no side is timed compiling."""
    path = {"PYTHONPATH": str(source.resolve())} if source else {}
    return os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | path


def python(
    *arguments: str | Path,
    folder: Path,
    accepted: Container[int] = (0,),
    source: Path | None = None,
) -> str:
    """What the command prints. `source` is where it finds claimtest."""
    command, settings = [sys.executable, *arguments], environment(source)
    done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)
    if done.returncode not in accepted:
        print(done.stdout, done.stderr, sep="\n", file=sys.stderr)
        done.check_returncode()
    return done.stdout


def timed_claims(
    arguments: Sequence[str | Path], folder: Path, evidence: Path, source: Path | None = None
) -> Timed:
    """A pytest run of claims, whose result is its rows."""
    shutil.rmtree(evidence, ignore_errors=True)
    command = "-m", "pytest", *arguments, f"--evidence={evidence}"
    # A refuted claim is a failed test, and takes as long as any other.
    accepted, start = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED), perf_counter()
    python(*command, folder=folder, accepted=accepted, source=source)
    seconds, rows = perf_counter() - start, read_evidence(evidence).results
    if broken := next((row for row in rows if row.verdict == "error"), None):
        raise RuntimeError(f"{broken.claim} could not run: {broken.reason}")
    return Timed(seconds, rows)
