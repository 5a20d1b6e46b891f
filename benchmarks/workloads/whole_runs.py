"""Whole pytest commands from an empty store, here and in the checkout that `--release` names.

Each side runs its own claims. The small size is four claims, and the large is the other two runs.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contest import Contest, Side, Timed, Unavailable
from benchmarks.processes import timed_claims
from benchmarks.setting import ROOT, Setting

FOUR = [
    *("claims/trajectory/chord-alignment.yaml", "claims/conductor/hidden-from-softmax.yaml"),
    *("claims/conductor/in-pretrained.yaml", "claims/literature/ioi-logit-difference.yaml"),
]
# A title, the arguments, the target, and whether the time is divided by the number of rows.
SMALL = [
    ("four claims with their audits", [*FOUR, "-m", "gpt2"], 3, False),
    ("the same at quick scale", [*FOUR, "-m", "gpt2", "--scale=quick"], 3, False),
]
LARGE = [
    ("the trajectory claims", ["claims/", "-m", "gpt2 and trajectory", "--scale=quick"], 2, False),
    ("a row of the tiny gate", ["claims/", "-m", "tiny"], 3, True),
]


def contests(setting: Setting) -> Iterator[Contest]:
    if setting.subject.name != setting.options.model[0]:
        return
    for title, arguments, target, by_row in setting.sized(tiny=[], small=SMALL, large=LARGE):
        if (release := setting.options.release) is not None:
            ours, theirs = (partial(_run, each, arguments, by_row) for each in (ROOT, release))
            rival = Side("the release", theirs, target, warm_up=partial(_require, release))
            ours = Side("claimtest", ours, warm_up=lambda: None)
            yield Contest(title, ours, [rival], tolerance=0, error=None, repeats=1)


def _require(release: Path) -> None:
    if not (release / "src" / "claimtest").is_dir():
        raise Unavailable(f"{release} is not a checkout of claimtest")


def _run(checkout: Path, arguments: list[str], by_row: bool) -> Timed:
    with TemporaryDirectory(prefix="claimtest-bench-") as scratch:
        store, evidence = f"--store={scratch}/store", Path(scratch, "evidence")
        found = timed_claims([*arguments, store], checkout, evidence, source=checkout / "src")
    rows = len(found.result)
    seconds = found.seconds / rows if by_row else found.seconds
    return replace(found, seconds=seconds, note=f"{rows:,} rows in {found.seconds:.0f} s")
