"""Runs in the peers' environment: reads pickled requests, and answers each with a pickle."""

import gc
import os
import pickle
import sys
import traceback
from functools import cache
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from transformers.utils import logging

from benchmarks.peers.jobs import Job, LastStates, Sweep
from benchmarks.peers.libraries import LIBRARIES, Library
from benchmarks.peers.methods import perform

BUDGETS = (128, 256, 512, 1024, 2048)


@cache
def library(name: str) -> Library:
    folder, device = sys.argv[1:3]
    loaded = LIBRARIES[name](Path(folder), device)
    # The first pass reads the weights from disk, and sets the library up.
    perform(LastStates([range(8)], loaded.depth), loaded, BUDGETS[0])
    gc.freeze()  # Or a collection that walks the libraries' objects could fall in a timed run.
    return loaded


def timed(name: str, job: Job, budget: int) -> tuple[float, np.ndarray]:
    loaded = library(name)
    with torch.inference_mode():
        start = perf_counter()
        result = perform(job, loaded, budget).cpu().numpy()
    return perf_counter() - start, result


def search(name: str, job: Job) -> tuple[int, str]:
    """The fastest batch size on a short trial, and a note that says what will run."""
    trial = job.trial()
    budgets = (64, *BUDGETS) if isinstance(job, Sweep) and job.last_only else BUDGETS
    budget = min(budgets, key=lambda budget: timed(name, trial, budget)[0])
    return budget, f"version {version(name.split()[0])}; {budget} tokens a batch"


def main() -> None:
    # Libraries print, so answers take the original stream and all else goes to standard error.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    logging.disable_progress_bar()
    torch.set_num_threads(int(sys.argv[3]))
    while sys.stdin.buffer.peek():
        action, *arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = None, {"search": search, "timed": timed}[action](*arguments)
        except Exception as error:
            traceback.print_exc()
            answer = repr(error)[:200], None
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
