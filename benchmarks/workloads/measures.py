"""Every general measure, without audits, from an empty store: through Python and through pytest.

Each is set beside one plain pass over the same prompts. The large size adds ten times the rows.
"""

import csv
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import claimtest
from benchmarks.contest import Figure
from benchmarks.processes import timed_claims
from benchmarks.setting import ROOT, Setting
from benchmarks.timing import timed
from claimtest.cli.catalogue import family
from claimtest.cli.starting_points import starting_point
from claimtest.data.source import SETS, Request
from claimtest.measures.base import MEASURES

MOST_GROWTH = 11
"""For ten times the rows, with a tenth for the machine's noise."""
SETTINGS = {"numeric-probe": {"label": "value"}, "attribution": {"check": 0}}


def contests(setting: Setting) -> Iterator[Figure]:
    count = setting.sized(tiny=12, small=16, large=128)
    with TemporaryDirectory(prefix="claimtest-bench-") as scratch:
        folder = Path(scratch)
        (folder / "conftest.py").write_text((ROOT / "conftest.py").read_text())
        few, many = (_write_rows(setting, folder, size) for size in (count, 10 * count))
        model = setting.model.reading(table := claimtest.as_table(few))
        plain = partial(model.states, model.encode(table))
        floor = min(_seconds(setting, plain) for _ in range(2))
        for name in (name for name in MEASURES if family(MEASURES[name]) == "general"):
            seconds = _in_python(setting, _claim(name, few), warm=True)
            note = f"{seconds / floor:.1f} plain passes"
            if setting.size != "tiny":
                note += f"; {_in_pytest(setting, _claim(name, few), folder):.1f} s through pytest"
            yield Figure(f"{name}, {count} rows", f"{seconds:.2f} s", note=note)
            if setting.size == "large":
                growth = _in_python(setting, _claim(name, many)) / seconds
                title, met = f"{name}, {10 * count:,} rows", growth <= MOST_GROWTH
                yield Figure(title, f"{growth:.1f} times as long", f"{MOST_GROWTH} at most", met)


def _write_rows(setting: Setting, folder: Path, count: int) -> Path:
    table = SETS["indirect-objects"](groups=count).load(
        Request("full", setting.model.single_tokens)
    )
    columns = {name: table[name] for name in ("prompt", "corrupted", "lead", "competitor")}
    columns |= {"class": table["order"], "value": [*map(len, table["lead"])]}
    with (path := folder / f"{count}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[*columns], *zip(*columns.values(), strict=True)])
    return path


def _claim(name: str, rows: Path) -> dict[str, Any]:
    start = starting_point(MEASURES[name])
    measure = {"name": name, **start.parameters, **SETTINGS.get(name, {})}
    return start.keys | {"statement": name, "data": str(rows), "measure": measure, "audits": []}


def _seconds(setting: Setting, work: Any) -> float:
    setting.subject.empty_store()
    return timed(work).seconds


def _in_python(setting: Setting, claim: dict[str, Any], *, warm: bool = False) -> float:
    work = partial(claimtest.run_claim, claim, setting.model)
    return min(_seconds(setting, work) for _ in range(1 + warm))


def _in_pytest(setting: Setting, claim: dict[str, Any], folder: Path) -> float:
    """With all that a first run pays for: imports, loading and hashing the model, and checks."""
    with TemporaryDirectory(dir=folder) as own:
        (path := Path(own, "claim.yaml")).write_text(json.dumps(claim), encoding="utf-8")
        arguments = [path, f"--store={own}/store", *setting.pytest_options]
        return timed_claims(arguments, folder, Path(own, "evidence")).seconds
