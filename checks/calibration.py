"""How often a claim is "supported" when the truth sits exactly on its threshold, and its power.

python -m checks.calibration
"""

import sys
from collections.abc import Iterable

import numpy as np

from checks import coin_flips
from checks.studies import BEYOND, NOISES, STUDIES, Noise, Study
from claimtest.measures.base import Result
from claimtest.run.auditing import outranks
from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import Estimate, rank_p
from claimtest.stats.verdicts import judge

LIMIT = 0.05
NEAR = 0.04  # A rate above this is measured again, on ten times the trials.


def supported(estimates: list[Estimate], **threshold: float) -> float:
    required = {"x": Requirement(**threshold)}
    return np.mean([judge({"x": each}, required).verdict == "supported" for each in estimates])


def simulate(study: Study, noise: Noise, n: int, trials: int) -> list[Estimate]:
    rng = np.random.default_rng([n, trials])
    return [study.draw(rng, noise, n) for _ in range(trials)]


def false_support(study: Study, estimates: list[Estimate]) -> float:
    """In the worse of the two directions."""
    return max(supported(estimates, above=study.truth), supported(estimates, below=study.truth))


def cell(study: Study, noise: Noise, n: int, *, recheck: bool = True) -> tuple[float, float]:
    """The rate of false support, and the power."""
    trials = (1000 if n <= 10 else 400) // study.cost
    estimates = simulate(study, noise, n, trials)
    rate = false_support(study, estimates)
    if recheck and rate > NEAR:
        rate = false_support(study, simulate(study, noise, n, 10 * trials))
    return rate, supported(estimates, above=study.truth - study.gap)


def rank_rates(noise: Noise, draws: int, shift: float) -> tuple[float, float]:
    """How often `p: {below: 0.05}` is supported, and how often `outranks` is survived.

    The real value takes each place among the same values in turn. With no shift that is the whole
    null distribution of its rank, so the rates are exact.
    """
    rng = np.random.default_rng(draws)
    cases = [
        (values[place] + shift, np.delete(values, place))
        for values in noise(rng, 10, draws + 1)
        for place in range(draws + 1)
    ]
    verdicts = [outranks("x", real, Result({}), list(null), 1).verdict for real, null in cases]
    claimed = supported([rank_p(real, null) for real, null in cases], below=LIMIT)
    return claimed, verdicts.count("survived") / len(cases)


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percents(rates: Iterable[float], digits: int = 1) -> str:
    return ", ".join(f"{100 * rate:.{digits}f}" for rate in rates)


def main() -> int:
    worst = 0.0
    show("study", "groups", "n", "false support, %", "power, %")
    for name, study in STUDIES.items():
        for kind, noise in NOISES.items() if study.noisy else [("-", NOISES["normal"])]:
            rates, powers = zip(*(cell(study, noise, n) for n in study.sizes), strict=True)
            show(name, kind, study.sizes, percents(rates), percents(powers, 0))
            worst = max(worst, *rates)
    for draws in (20, 50, 99):
        for kind, noise in NOISES.items():
            rates, powers = rank_rates(noise, draws, 0), rank_rates(noise, draws, 3)
            show("rank p, outranks", kind, draws, percents(rates), percents(powers, 0))
            worst = max(worst, *rates)
    print(f"The worst rate is {worst:.1%}. Beyond what the method covers:")
    for kind, noise in BEYOND.items():
        study = STUDIES["mean"]
        rates = [cell(study, noise, n, recheck=False)[0] for n in study.sizes]
        show("mean", kind, study.sizes, percents(rates))
    print("Labels that are coin flips, through the measures themselves:")
    return int(not coin_flips.main() or worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
