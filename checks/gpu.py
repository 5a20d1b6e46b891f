"""Check and time claimtest on a GPU, with no network.

    python -m checks.gpu [--device=cuda:1]

It runs the tiny gate there and on the CPU, and compares the evidence; does the same for the three
real-size architectures, on random weights; and prints the benchmark for a model of GPT-2's size.
"""

import os
import subprocess
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import torch
from transformers import GPT2Config

from benchmarks import names
from checks import real_architectures
from checks.evidence import ON_ANOTHER_DEVICE, disagreements, report
from claimtest.data.source import SETS, Request
from claimtest.errors import ClaimtestError
from claimtest.models.runtime import Runtime
from claimtest.report.files import read_evidence
from claimtest.run.workspace import SHIPPED

MOST_WORKERS = 8
WORKS = ["last-token", "loss", "patching", "random-directions", "generation", "attribution"]


def python(*arguments: str, **options) -> subprocess.CompletedProcess:
    return subprocess.run([sys.executable, "-m", *arguments], cwd=SHIPPED, check=False, **options)


def tiny_gate(device: str, scratch: Path) -> bool:
    passed, workers = True, min(torch.get_num_threads(), MOST_WORKERS)
    for each in dict.fromkeys([device, "cpu"]):
        folder = scratch / each.replace(":", "")
        options = f"--device={each}", f"--evidence={folder}", f"--store={folder}/store"
        gate = "pytest", "claims/", "-m", "tiny or tiny-bert", "-q", f"-n={workers}", *options
        done = python(*gate, capture_output=True, text=True)
        print(done.stdout + done.stderr if done.returncode else done.stdout.splitlines()[-1])
        passed &= not done.returncode
    cpu, own = (read_evidence(scratch / each.replace(":", "")).results for each in ("cpu", device))
    title = f"{len(own):,} rows on {device} and on the CPU"
    return report(title, disagreements(cpu, own, ON_ANOTHER_DEVICE)) and passed


def real_size(card: str, device: str, scratch: Path) -> bool:
    found = real_architectures.evidence(card, scratch, [device, "cpu"])
    problems = disagreements(found["cpu"], found[device], ON_ANOTHER_DEVICE)
    return report(f"{card} on {device} and on the CPU", problems)


def benchmark(device: str, scratch: Path) -> bool:
    tables = names.name_table(8), SETS["relation-graphs"]().load(Request())
    texts = [text for table in tables for text in table["prompt"]]
    real_architectures.save_random(GPT2Config(), texts, scratch / "gpt2-sized")
    options = f"--model={scratch}/gpt2-sized", f"--device={device}", "--size=small"
    sizes = ["--size=large"] * (device != "cpu")
    return not python("benchmarks", *WORKS, *options, *sizes).returncode


def main() -> int:
    parser = ArgumentParser("python -m checks.gpu", description=__doc__)
    parser.add_argument("--device", default="cuda", help="`cpu` only checks that this runs")
    os.environ["HF_HUB_OFFLINE"] = "1"
    try:
        device = Runtime(wanted_device=parser.parse_args().device).device
    except ClaimtestError as error:
        parser.error(str(error))
    sized = {
        f"{card}'s size": partial(real_size, card) for card in real_architectures.ARCHITECTURES
    }
    outcomes = []
    for title, step in {"the tiny gate": tiny_gate, **sized, "the benchmark": benchmark}.items():
        print(f"\n## {title}", flush=True)
        start = perf_counter()
        with TemporaryDirectory(prefix="claimtest-gpu-") as scratch:
            passed = step(device, Path(scratch))
        outcomes.append((title, passed, perf_counter() - start))
    print()
    for title, passed, seconds in outcomes:
        print(f"{'passed' if passed else 'FAILED'} in {seconds:4.0f} s: {title}")
    return not all(passed for _, passed, _ in outcomes)


if __name__ == "__main__":
    sys.exit(main())
