"""Whatever happens to a run, the next one gives the same evidence. Needs `fork`.

python -m checks.robustness
"""

import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
import pytest

from checks.evidence import disagreements, report
from claimtest.engine.model import Model
from claimtest.models.network import Network
from claimtest.models.runtime import Runtime
from claimtest.report.files import EVIDENCE, read_evidence
from claimtest.run.workspace import SHIPPED, Workspace
from claimtest.spec.evidence import Row

CLAIMS = [
    "claims/trajectory/chord-alignment.yaml",
    "claims/trajectory/intervention/margin-rises.yaml",
    "claims/conductor/finds-tail-gpt2.yaml",
]
CARD = "tiny-gpt2"
KILLS = 20
# Other packs round differently. Edits are packed afresh when the clean states came from the store,
# so a store that is partly filled can do so too.
ROUNDING = 1e-4
RANDOM = random.Random(0)


@dataclass(frozen=True)
class Site:
    """A store and an evidence folder, and the runs that use them."""

    folder: Path

    def start(self, *args: str, prepare: Callable[[], object] = tuple) -> multiprocessing.Process:
        """A forked child, which spares each run the seconds that importing torch takes."""
        places = [f"--{name}={self.folder / name}" for name in ("store", "evidence")]
        options = [f"--model={CARD}", "--device=cpu", "-s", "-p", "no:cacheprovider"]

        def run() -> None:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            prepare()
            sys.exit(pytest.main([*(args or CLAIMS), *places, *options]))

        child = multiprocessing.get_context("fork").Process(target=run)
        child.start()
        return child

    def run(self, *args: str, prepare: Callable[[], object] = tuple) -> list[Row]:
        self.start(*args, prepare=prepare).join()
        return self.rows()

    def rows(self) -> list[Row]:
        """Raises if the evidence is damaged."""
        file = self.folder / "evidence" / EVIDENCE
        return read_evidence(file).results if file.exists() else []

    def forget(self) -> None:
        """So that an earlier run's rows cannot pass for the next one's."""
        (self.folder / "evidence" / EVIDENCE).unlink()


def killed(site: Site, seconds: float) -> list[Row] | None:
    """Kill a run once it has had this much CPU time, and run again. None if it ended first."""
    child = site.start()
    while child.is_alive() and sum(psutil.Process(child.pid).cpu_times()[:2]) < seconds:
        time.sleep(0.005)
    child.kill()
    child.join()
    site.rows()
    return site.run() if child.exitcode < 0 else None


def after_kills(new_site: Callable[[], Site], seconds: float) -> Iterator[list[Row]]:
    for _ in range(KILLS):
        while (rows := killed(new_site(), RANDOM.uniform(0, seconds))) is None:
            pass
        yield rows


def after_a_full_disk(site: Site, room: int) -> list[Row]:
    child = site.start(prepare=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room)))
    child.join()
    assert child.exitcode, "a run that could not write claimed success"
    assert not list(site.folder.rglob("*.partial")), "half a file was left behind"
    return site.run()


def after_truncation(site: Site, share: float) -> list[Row]:
    for entry in sorted((site.folder / "store").glob("*.safetensors")):
        if RANDOM.random() < share:
            os.truncate(entry, RANDOM.randrange(entry.stat().st_size))
    site.forget()
    return site.run()


def after_runs_at_once(site: Site, *selections: list[str]) -> list[Row]:
    for child in [site.start(*selection) for selection in selections]:
        child.join()
    return site.rows()


def after_selections(site: Site, *expressions: str) -> list[Row]:
    for expression in expressions:
        site.run(*CLAIMS, "-k", expression)
    return site.rows()


def set_pack_size(tokens: int) -> None:
    Network.budget = property(lambda _: tokens, lambda *_: None)


def main(scratch: Path) -> bool:
    def new_site() -> Site:
        return Site(Path(tempfile.mkdtemp(dir=scratch)))

    def check(
        title: str, runs: Iterator[list[Row]] | list[list[Row]], tolerance: float = ROUNDING
    ) -> bool:
        return report(title, [d for rows in runs for d in disagreements(expected, rows, tolerance)])

    # Loading the model once imports all that the children will need.
    Model(CARD, Workspace(SHIPPED).cards[CARD].card, Runtime(wanted_device="cpu")).weights.load()
    expected, seconds = (first := new_site()).run(), sum(os.times()[2:4])
    print(f"A run gives {len(expected)} rows in {seconds:.1f} CPU seconds.", flush=True)
    packs = (new_site().run(prepare=partial(set_pack_size, size)) for size in (100, 8192))
    halves = [(CLAIMS, CLAIMS), (CLAIMS[:2], CLAIMS[1:])]
    passed = [
        check("a warm store", [after_truncation(first, 0)], 0),
        check("truncated entries", (after_truncation(first, share) for share in (0.3, 1))),
        check("a full disk", (after_a_full_disk(new_site(), room) for room in (0, 2000, 20_000))),
        check("two runs at once", (after_runs_at_once(new_site(), *each) for each in halves)),
        check("reversed order", [new_site().run(*reversed(CLAIMS))], 0),
        check("-k, audits first", [after_selections(new_site(), "audit", "not audit")], 0),
        check("packs of 100 and 8192 tokens", packs),
        check(f"{KILLS} kills", after_kills(new_site, seconds)),
    ]
    return bool(expected) and all(passed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not main(Path(folder)))
