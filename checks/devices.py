"""Run every claim on the simulated accelerator and on the CPU, and compare the evidence.

python -m checks.devices [CARD ...]
"""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from checks import accelerator
from checks.evidence import ON_ANOTHER_DEVICE, disagreements, report
from claimtest.models.runtime import Runtime
from claimtest.run.claimfile import read_claim
from claimtest.run.runner import Runner, jobs
from claimtest.run.workspace import SHIPPED, Workspace, yaml_files
from claimtest.spec.evidence import Row
from claimtest.store import Store

WORKSPACE = Workspace(SHIPPED)


def evidence(claims: Iterable[Path], card: str, device: str) -> list[Row]:
    files = [read_claim(path, WORKSPACE) for path in claims]
    todo = [job for file in files for job in jobs(file, WORKSPACE.cards[card])]
    with tempfile.TemporaryDirectory() as store:
        runner = Runner(WORKSPACE, Runtime(Store(Path(store)), device), "smoke")
        return [runner.run(job) for job in todo]


def check(card: str) -> bool:
    claims = yaml_files(SHIPPED / "claims")
    expected, found = (evidence(claims, card, device) for device in ("cpu", accelerator.NAME))
    return report(f"{card}, {len(found)} rows", disagreements(expected, found, ON_ANOTHER_DEVICE))


if __name__ == "__main__":
    passed = [check(card) for card in sys.argv[1:] or ["tiny-gemma", "char-gpt"]]
    sys.exit(not all(passed))
