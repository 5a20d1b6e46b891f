"""Time claimtest beside other ways to do the same work, and check that the results agree.

The exit status is 1 if results disagree or a workload fails. A missed target is only reported.
"""

import pkgutil
import sys
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from importlib import import_module
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import get_args

from benchmarks import table, workloads
from benchmarks.contest import Figure
from benchmarks.setting import ROOT, Setting, Size, Subject
from benchmarks.timing import hold

WORKS = [module.name.replace("_", "-") for module in pkgutil.iter_modules(workloads.__path__)]


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("works", nargs="*", metavar="WORK", help=f"{', '.join(WORKS)} (default: all)")
    add("--model", action="append", help="a card, hub id or folder; repeatable (default: gpt2)")
    add(
        "--size",
        action="append",
        choices=get_args(Size),
        help="repeatable (default: small); tiny only checks that the code runs, on tiny-gpt2",
    )
    add("--repeats", type=int, help="timed runs of each side (default: each workload's own)")
    add("--device", help="cpu, cuda, cuda:1, mps (default: the best present)")
    add("--data", type=Path, metavar="FILE", help="prompts to use in place of relation-graphs")
    add(
        "--peers",
        type=Path,
        default=ROOT / ".venv-peers" / "bin" / "python",
        metavar="PYTHON",
        help="the Python of an environment with benchmarks/peers/requirements.txt installed "
        "(default: .venv-peers/bin/python)",
    )
    add(
        "--claims",
        action="append",
        type=Path,
        metavar="PATH",
        help="claims/, or a part of it, for `rerun`; repeatable (default: chord-alignment)",
    )
    add("--release", type=Path, metavar="DIR", help="an earlier checkout, for `whole-runs`")
    add("--out", type=Path, metavar="FILE", help="also append the table to this file")
    options = parser.parse_args(arguments)
    if unknown := sorted(set(options.works) - set(WORKS)):
        parser.error(f"no workload named {', '.join(unknown)}; choose from {', '.join(WORKS)}")
    if options.repeats is not None and options.repeats < 1:
        parser.error("--repeats must be at least 1")
    options.works = options.works or WORKS
    options.size = options.size or ["small"]
    options.model = options.model or ["tiny-gpt2" if options.size == ["tiny"] else "gpt2"]
    return options


def settings(options: Namespace) -> Iterator[tuple[str, Setting]]:
    """Each workload at each size, one model at a time."""
    for name in options.model:
        with TemporaryDirectory(prefix="claimtest-bench-") as scratch, ExitStack() as closing:
            subject = Subject(name, Path(scratch), options.device, closing)
            for work, size in product(options.works, options.size):
                yield work, Setting(subject, size, options)


def run(work: str, setting: Setting, emit: Callable[[str], None]) -> bool:
    """Time one workload. Returns whether all its sides agreed."""

    def show(title: str, cells: table.Cells) -> None:
        emit(table.line([setting.subject.name, setting.size, title, *cells]))

    agreed = True
    try:
        module = import_module(f"{workloads.__name__}.{work.replace('-', '_')}")
        for item in module.contests(setting):
            if isinstance(item, Figure):
                show(item.name, table.figure_cells(item))
                continue
            repeats = setting.options.repeats or (1 if setting.size == "tiny" else item.repeats)
            outcome = hold(item, repeats, setting.subject.empty_store)
            for cells in table.contest_cells(item, outcome):
                show(item.title, cells)
            for figure in item.figures(outcome.timings):
                show(figure.name, table.figure_cells(figure))
            agreed &= all(error <= item.tolerance for error in outcome.errors.values())
    except Exception as error:  # One broken workload must not cost the rest of a long run.
        traceback.print_exc()
        show(work, table.figure_cells(Figure(work, "FAILED", note=repr(error)[:200])))
        return False
    return agreed


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)

    def emit(text: str) -> None:
        print(text, flush=True)
        if options.out:
            with options.out.open("a", encoding="utf-8") as file:
                print(text, file=file)

    start = perf_counter()
    emit(f"\n{table.heading(options.device)}")
    agreed = [run(work, setting, emit) for work, setting in settings(options)]
    emit(f"\nThe run took {perf_counter() - start:.0f} s.")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
