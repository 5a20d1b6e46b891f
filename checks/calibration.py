"""How often a claim is "supported" when the truth sits exactly on its threshold, and its power.

python -m checks.calibration
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from checks import coin_flips
from checks.studies import BEYOND, NOISES, RARE_CHANGE, STUDIES, Noise, Study
from claimtest.measures.base import Result
from claimtest.run.auditing import outranks
from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import rank_p
from claimtest.stats.intervals import confidence
from claimtest.stats.looks import FIRST, Look, looks
from claimtest.stats.verdicts import judge

LIMIT = 0.05
TRIALS = 1000
MOST_BATCHES = 12
SIZES = {"groups": (5, 10, 20, 50, 100), "seeds": (3, 5, 10)}
CAPS = {"groups": 128, "seeds": 12}
HOLDS_FROM = {"normal": 3, "exponential": 10}
POWER_OF = (
    "mean",
    "mean, unequal groups",
    "ratio",
    "correlation of 0.5",
    "R squared of 0.8",
    "macro-F1 of 0.9",
    "share of 0.9",
    "seeds",
)

Schedule = Sequence[Look]
Claim = Sequence[Requirement]
"""Each is of its own independent sample of the study."""


def schedules(unit: str, fewest: int = 0) -> dict[str, Schedule]:
    """Single looks of each size, and those of `--scale=auto`."""
    single = {str(size): looks(size, size) for size in SIZES[unit] if size >= fewest}
    return single | {f"{FIRST[unit]} to {CAPS[unit]}": looks(FIRST[unit], CAPS[unit])}


def settle(samples: Sequence[Callable], claim: Claim, schedule: Schedule) -> str:
    """The verdict of the first look that is not inconclusive."""
    required = {f"x{index}": requirement for index, requirement in enumerate(claim)}
    for size, alpha, early in schedule:
        level = confidence(len(claim), alpha)
        found = {name: sample(size, level) for name, sample in zip(required, samples, strict=True)}
        verdict = judge(found, required, alpha=alpha, early=early, advise=False).verdict
        if verdict != "inconclusive":
            break
    return verdict


def rates(
    study: Study,
    noise: Noise,
    schedule: Schedule,
    claims: Sequence[Claim],
    trials: int,
    *,
    verdict: str = "supported",
    batch: int = 0,
) -> np.ndarray:
    """How often each of `claims` gets `verdict`, on the same samples."""
    cap = schedule[-1].size
    rng, hits = np.random.default_rng([cap, batch]), np.zeros(len(claims))
    for _ in range(trials):
        samples = [cache(study.draw(rng, noise, cap)) for _ in claims[0]]
        hits += [settle(samples, claim, schedule) == verdict for claim in claims]
    return hits / trials


def error_rate(
    study: Study,
    noise: Noise,
    schedule: Schedule,
    claims: Sequence[Claim],
    trials: int = TRIALS,
    verdict: str = "supported",
) -> float:
    """The worst of `rates`. Within two standard errors of the limit, it takes more trials."""
    size, batches = trials // study.cost, []
    for batch in range(MOST_BATCHES):
        batches.append(rates(study, noise, schedule, claims, size, verdict=verdict, batch=batch))
        worst = np.mean(batches, axis=0).max()
        if abs(worst - LIMIT) > 2 * np.sqrt(LIMIT * (1 - LIMIT) / size / len(batches)):
            break
    return float(worst)


def on_the_threshold(study: Study, requirements: int = 1) -> list[Claim]:
    """A claim of `above` and one of `below`, each as nearly true as a false one can be."""
    step = 0.5 * study.whole
    sides = Requirement(above=study.truth + step), Requirement(below=study.truth - step)
    return [[side] * requirements for side in sides]


def false_support(study: Study, noise: Noise, schedule: Schedule, trials: int = TRIALS) -> float:
    return error_rate(study, noise, schedule, on_the_threshold(study), trials)


def false_support_of_two(study: Study, noise: Noise, schedule: Schedule) -> float:
    """The worst case: the other requirement is met so clearly that it is no guard."""
    claims = [[*claim, Requirement(above=study.truth - 99)] for claim in on_the_threshold(study)]
    return error_rate(study, noise, schedule, claims, TRIALS // 2)


def false_refutation(study: Study, noise: Noise, schedule: Schedule, requirements: int) -> float:
    claims = on_the_threshold(study, requirements)
    return error_rate(study, noise, schedule, claims, TRIALS // 2, "refuted")


def power(study: Study, schedule: Schedule, trials: int, gap: float | None = None) -> float:
    claim = [Requirement(above=study.truth - (gap or study.gap))]
    return rates(study, NOISES["normal"], schedule, [claim], trials)[0]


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
    required = {"p": Requirement(below=LIMIT)}
    claims = [judge({"p": rank_p(real, null)}, required).verdict for real, null in cases]
    return claims.count("supported") / len(cases), verdicts.count("survived") / len(cases)


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percents(rates: Iterable[float], digits: int = 1) -> str:
    return ", ".join(f"{100 * rate:.{digits}f}" for rate in rates)


def errors(name: str, study: Study, measure: Callable[..., float], *options: int) -> float:
    """Show `measure` wherever the limit is promised, and return the worst."""
    worst = 0.0
    for kind in NOISES if study.noisy else ["normal"]:
        plans = schedules(study.unit, HOLDS_FROM[kind])
        found = [measure(study, NOISES[kind], plan, *options) for plan in plans.values()]
        show(name, kind if study.noisy else "-", ", ".join(plans), percents(found))
        worst = max(worst, *found)
    return worst


def errors_are_rare() -> bool:
    show("study", "groups", "n", "false support, %")
    mean = STUDIES["mean"]
    found = [errors(name, study, false_support) for name, study in STUDIES.items()]
    found.append(errors("two requirements", mean, false_support_of_two))
    found += [
        errors(f"false refutation, {k} requirements", mean, false_refutation, k) for k in (2, 5)
    ]
    print(f"The worst rate for an interval is {max(found):.1%}.")
    for draws in (20, 50, 99):
        for kind, noise in NOISES.items():
            found += (both := rank_rates(noise, draws, 0))
            show("rank p, outranks", kind, draws, percents(both))
    return max(found) <= LIMIT


def power_is_enough() -> bool:
    show("study", "lead", "n", "power, %")
    for name in POWER_OF:
        study, plans = STUDIES[name], schedules(STUDIES[name].unit)
        found = [power(study, plan, 400) for plan in plans.values()]
        show(name, study.gap, ", ".join(plans), percents(found, 0))
    mean, plans = STUDIES["mean"], schedules("groups")
    single, auto = power(mean, plans["10"], 10_000), power(mean, plans["16 to 128"], 2000, 0.5)
    print(f"A lead of 1 on ten groups: {single:.1%}. A lead of 0.5, under looks: {auto:.1%}.")
    return single >= 0.65 and auto >= 0.95


def show_what_is_beyond() -> None:
    print("Beyond what the method covers:")
    plans = schedules("groups")
    cases = [("mean", STUDIES["mean"], *each, plans) for each in BEYOND.items()]
    cases.append(
        ("seeds", STUDIES["seeds"], "exponential", NOISES["exponential"], schedules("seeds"))
    )
    cases.append(("bounded change", RARE_CHANGE, "1 in 10 differs", NOISES["normal"], plans))
    for name, study, kind, noise, own in cases:
        claims = on_the_threshold(study)
        found = [rates(study, noise, plan, claims, TRIALS).max() for plan in own.values()]
        show(name, kind, ", ".join(own), percents(found))


def main() -> int:
    passed = [errors_are_rare(), power_is_enough()]
    show_what_is_beyond()
    print("Labels that are coin flips, through the measures themselves:")
    return int(not all([*passed, coin_flips.main()]))


if __name__ == "__main__":
    sys.exit(main())
