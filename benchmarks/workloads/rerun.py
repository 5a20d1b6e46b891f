"""Claims on an empty store, and again after a threshold changes. Both run in a scratch copy."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks.contest import Contest, Figure, Side, Timed
from benchmarks.processes import timed_claims
from benchmarks.setting import ROOT, Setting
from claimtest.run.workspace import Workspace, yaml_files
from claimtest.spec.evidence import Row

ONE_CLAIM = ROOT / "claims" / "trajectory" / "chord-alignment.yaml"
TARGET_FOR_ALL_CLAIMS = 50
NUDGE = 1e-6
IMPORTS = "imports.txt"
# No model can be built without this module.
MODEL_CODE = "transformers.modeling_utils"
LISTING_IMPORTS = f"""

def pytest_unconfigure():
    import pathlib, sys

    pathlib.Path({IMPORTS!r}).write_text(" ".join(sys.modules))
"""


def contests(setting: Setting) -> Iterator[Contest]:
    if not setting.is_first_size:
        return
    with TemporaryDirectory(prefix="claimtest-bench-") as scratch:
        copy = _Copy(setting, Path(scratch))
        first = copy.run()
        if not copy.imported(MODEL_CODE):
            raise RuntimeError("the first run loaded no model, so there is nothing to compare")
        claim = first.result[0].claim
        target = TARGET_FOR_ALL_CLAIMS if Path("claims") in copy.arguments else None

        def again() -> Timed:
            copy.move_threshold(claim)
            rerun = copy.run()
            if rerun.result[0].thresholds == first.result[0].thresholds:
                raise RuntimeError(f"the rerun did not see the new threshold of {claim}")
            return rerun

        def models_loaded(_timings: object) -> Iterator[Figure]:
            loaded = copy.imported(MODEL_CODE)
            note = f"torch is {'' if copy.imported('torch') else 'not '}imported"
            yield Figure(
                "a model is loaded again", "yes" if loaded else "no", "no", not loaded, note
            )

        yield Contest(
            f"{len(first.result)} claims and audits, after a threshold changes",
            Side("again", again, warm_up=lambda: None),
            [Side("the first run", lambda: first, target, note="timed once")],
            tolerance=0,
            error=_rows_changed,
            figures=models_loaded,
        )


def _rows_changed(again: list[Row], first: list[Row]) -> float:
    return sum(a.statistics != b.statistics for a, b in zip(again, first, strict=True))


class _Copy:
    """A workspace with the chosen claims, and a store of its own."""

    def __init__(self, setting: Setting, root: Path) -> None:
        self.root, options = root, setting.options
        shutil.copytree(ROOT / "claims", root / "claims")
        (root / "conftest.py").write_text((ROOT / "conftest.py").read_text() + LISTING_IMPORTS)
        self.arguments = [
            *(path.resolve().relative_to(ROOT) for path in options.claims or [ONE_CLAIM]),
            *setting.pytest_options,
            f"--store={root / 'store'}",
        ]

    def run(self) -> Timed:
        return timed_claims(self.arguments, self.root, self.root / "reports" / "latest")

    def imported(self, module: str) -> bool:
        """Whether the last run imported it."""
        return module in (self.root / IMPORTS).read_text().split()

    def move_threshold(self, claim: str) -> None:
        """Too little to change a verdict, which could make an audit run that was moot before."""
        paths, workspace = yaml_files(self.root / "claims"), Workspace(self.root)
        path = next(path for path in paths if workspace.claim_id(path) == claim)
        document = yaml.safe_load(path.read_text(encoding="utf-8"))
        requirement = next(iter(document["require"].values()))
        ((kind, bound),) = requirement.items()
        between = kind == "between"
        requirement[kind] = [float(bound[0]) + NUDGE, bound[1]] if between else float(bound) + NUDGE
        path.write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
