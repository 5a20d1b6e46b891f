"""From intervals and thresholds to a verdict, with its reason."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, isfinite

from claimtest.spec.evidence import ClaimVerdict, Statistic
from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import Estimate
from claimtest.stats.intervals import FEWEST, confidence, interval, reach_of_fit, too_few
from claimtest.stats.looks import ALPHA

# How far rounding alone, as from another batch shape, can move a statistic of size 1.
ROUNDING = {"float64": 1e-12, "float32": 1e-6, "float16": 1e-3, "bfloat16": 1e-2}

_PRECEDENCE: tuple[ClaimVerdict, ...] = ("error", "refuted", "inconclusive", "supported")


@dataclass(frozen=True)
class Finding:
    verdict: ClaimVerdict
    reason: str
    level: float = 1 - ALPHA
    """The confidence of the intervals that the reason gives."""
    needed: tuple[int, int, str] | None = None
    """If more data would settle it: how many there are, about how many it takes, and of what."""


def judge(
    estimates: Mapping[str, Estimate],
    requirements: Mapping[str, Requirement],
    *,
    rounding: float = ROUNDING["float32"],
    alpha: float = ALPHA,
    early: bool = False,
) -> Finding:
    """Supported if every requirement is met, refuted if any one is clearly not."""
    level = confidence(len(requirements))
    findings = [
        _judge_one(name, estimates[name], requirement, level, rounding)
        for name, requirement in requirements.items()
    ]
    verdict = min((finding.verdict for finding in findings), key=_PRECEDENCE.index)
    reasons = dict.fromkeys(finding.reason for finding in findings if finding.verdict == verdict)
    return Finding(verdict, " ".join(reasons))


def describe(statistic: Statistic) -> str:
    if statistic.low is None or statistic.low == statistic.high:
        return f"{statistic.value:.4g}"
    return f"{statistic.value:.4g} [{statistic.low:.4g}, {statistic.high:.4g}]"


def _judge_one(
    name: str, estimate: Estimate, requirement: Requirement, level: float, rounding: float
) -> Finding:
    if estimate.undefined:
        return Finding(
            "inconclusive", f"{name} cannot be judged: {estimate.undefined.rstrip('.')}."
        )
    if not isfinite(estimate.value):
        return Finding("error", f"{name} is {estimate.value}, not a finite number.")
    if estimate.unit == "draws":
        return _judge_rank(name, estimate, requirement)
    statistic = interval(estimate, level)
    found, n, unit = f"{name} is {describe(statistic)}", estimate.n, estimate.unit
    if too_few(estimate):
        return Finding("inconclusive", f"{found} on {n} {unit}; it takes {FEWEST[unit]} or more.")
    if statistic.low is None or statistic.high is None:
        return Finding("inconclusive", f"{found}, but {_no_interval(estimate)}.")

    noise = rounding * max(1.0, abs(estimate.value))
    low, high = statistic.low - noise, statistic.high + noise
    floor, ceiling = requirement.bounds
    if floor < low and high < ceiling:
        return Finding("supported", f"{found}, {requirement}.")
    if high < floor or ceiling < low:
        return Finding("refuted", f"{found}, not {requirement}.")
    nearest = min(floor, ceiling, key=lambda bound: abs(estimate.value - bound))
    gap = abs(estimate.value - nearest)
    if gap <= noise or n is None:
        return Finding(
            "inconclusive", f'{found}, within rounding of the threshold "{requirement}".'
        )
    # Near a limit an interval is lopsided, and the side that faces the threshold must shrink.
    reach = abs(estimate.value - (low if nearest < estimate.value else high))
    needed = max(n + 1, ceil(n * (reach / gap) ** 2))
    advice = f"about {needed:,} {unit} would settle it" if needed <= 100 * n else "it is too close"
    if unit == "splits":
        advice = "the splits share their groups, so add groups as well as splits"
    elif reach_of_fit(estimate, (1 - level) / 2) > gap:
        advice = f"the fit has only {estimate.fitted_on} training groups, and needs more"
    return Finding(
        "inconclusive", f"{found} on {n} {unit}, which may or may not be {requirement}; {advice}."
    )


def _no_interval(estimate: Estimate) -> str:
    if estimate.flat:
        return (
            f"all {estimate.n} {estimate.unit} agree exactly, which does not show how far another "
            "could differ. Measure a share, whose range is known, or add data that vary"
        )
    if estimate.refits and (estimate.fitted_on or 0) < 2:
        return "what it fits rests on one training group, so its error is unknown; add more"
    return f"rests on one of its {estimate.unit}; add more"


def _judge_rank(name: str, estimate: Estimate, requirement: Requirement) -> Finding:
    floor, ceiling = requirement.bounds
    smallest = 1 / (1 + (estimate.n or 0))
    if ceiling <= smallest or floor >= 1:
        return Finding(
            "error",
            f"{name} cannot be {requirement}: {estimate.n} draws give {smallest:.3g} to 1.",
        )
    found = f"{name} is {estimate.value:.3g} over {estimate.n} draws"
    if floor < estimate.value < ceiling:
        return Finding("supported", f"{found}, {requirement}.")
    return Finding("refuted", f"{found}, not {requirement}.")
