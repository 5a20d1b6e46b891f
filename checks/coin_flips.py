"""How often each general measure that reads labels finds an effect in labels that are coin flips.

python -m checks.coin_flips [MODEL [TRIALS]]
"""

import sys
import tempfile
from collections import Counter

import numpy as np

import claimtest
from claimtest.data.table import Table
from claimtest.measures.base import MEASURES, Trial
from claimtest.run.attempts import attempt
from claimtest.spec.requirement import Requirement
from claimtest.stats.verdicts import judge

TRIALS, MOST = 400, 28
ROWS = 60
READERS = ("probe", "numeric-probe", "steering", "subspace-ablation")
DESIGNS = ("folds", "split")
WORDS = """time year people way day man thing woman life child world school state family student
group country problem hand part place case week company system program question work night point
home water room mother area money story fact month lot right study book eye job word""".split()  # noqa: SIM905


def flipped_table(rng: np.random.Generator, design: str) -> Table:
    """Random prompts with random labels. A split trains on a third, so that the fit is poor."""
    rows = [
        {"prompt": " ".join(rng.choice(WORDS, 6)), "class": side, "value": int(side == "a")}
        | {"lead": "good", "competitor": "bad"}
        | ({"split": "test" if row % 3 else "train"} if design == "split" else {})
        for row, side in enumerate(rng.choice(["a", "b"], ROWS))
    ]
    return Table.of("coin flips", rows)


def supports(model, name: str, design: str, trials: int) -> Counter:
    """For each statistic, in how many trials it is supported above its value for no effect."""
    measure = MEASURES[name]
    params = measure.params(**({"toward": "a"} if "toward" in measure.params.model_fields else {}))
    nones = {key: stat.none for key, stat in measure.statistics.items() if stat.none is not None}
    counts = Counter(dict.fromkeys(nones, 0))
    for trial in range(trials):
        table = flipped_table(np.random.default_rng(trial), design)
        found = attempt(measure, Trial(model, table), params).statistics
        for key, none in nones.items():
            finding = judge(found, {key: Requirement(above=none)}, advise=False)
            counts[key] += finding.verdict == "supported"
    return counts


def main(name: str = "tiny-llama", trials: int = TRIALS) -> bool:
    worst = 0
    with tempfile.TemporaryDirectory() as store:
        every_word = [{"prompt": " ".join(["", *WORDS]), "lead": "good", "competitor": "bad"}]
        model = claimtest.load_model(name, store=store).reading(Table.of("words", every_word))
        for reader in READERS:
            for design in DESIGNS:
                counts = supports(model, reader, design, trials)
                worst = max(worst, *counts.values())
                said = ", ".join(f"{key} {count}" for key, count in counts.items())
                print(f"| {reader} | {design} | supported of {trials}: {said} |", flush=True)
    return worst <= MOST * trials / TRIALS


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:2], *map(int, sys.argv[2:])))
