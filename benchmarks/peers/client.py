"""The peers as sides of a contest. One process for each model holds them all."""

import pickle
import subprocess
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch

from benchmarks.contest import Side, Timed, Unavailable
from benchmarks.peers.jobs import Job
from benchmarks.processes import environment
from benchmarks.setting import ROOT, Setting, Subject

OUR_PRODUCTS = "with our matrix products"
"""Such a side is no peer. It shows how much of a lead comes from work left out."""
PEERS = {
    "TransformerLens": "transformer-lens",
    "nnsight": "nnsight",
    f"nnsight, {OUR_PRODUCTS}": "nnsight products",
}


@cache
def _worker(subject: Subject, python: Path) -> subprocess.Popen[bytes]:
    if not python.is_file():
        raise Unavailable(f"{python} does not exist; see --peers in --help")
    arguments = subject.folder, subject.model.runtime.device, str(torch.get_num_threads())
    command = [python.absolute(), "-m", "benchmarks.peers.worker", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(command, cwd=ROOT, env=environment(ROOT / "src"), **pipes)
    subject.closing.callback(_worker.cache_clear)
    subject.closing.callback(process.communicate)
    return process


class Peer:
    """One library at one job. Its warm-up searches for its best batch size."""

    def __init__(self, setting: Setting, name: str, job: Job) -> None:
        self.setting, self.library, self.job = setting, PEERS[name], job

    def _ask(self, action: str, *arguments: object) -> Any:
        worker = _worker(self.setting.subject, self.setting.options.peers)
        try:
            pickle.dump((action, self.library, self.job, *arguments), worker.stdin)
            worker.stdin.flush()
            error, answer = pickle.load(worker.stdout)
        except (EOFError, BrokenPipeError):
            error = "the peers' process ended; its error is printed above"
        if error:
            raise Unavailable(error)
        return answer

    @cached_property
    def best(self) -> tuple[int, str]:
        return self._ask("search")

    def run(self) -> Timed:
        budget, note = self.best
        return Timed(*self._ask("timed", budget), note)


def peer_side(setting: Setting, name: str, job: Job, note: str = "") -> Side:
    peer = Peer(setting, name, job)
    return Side(name, peer.run, warm_up=lambda: peer.best, peer=OUR_PRODUCTS not in name, note=note)


def peer_sides(setting: Setting, job: Job, note: str = "") -> list[Side]:
    return [peer_side(setting, name, job, note) for name in PEERS]
