"""Run an audit's variant, and decide whether the claim survives it."""

from dataclasses import dataclass, field, replace

import numpy as np

from claimtest.measures.base import SPARING, Result
from claimtest.run import derived
from claimtest.run.draws import drawn
from claimtest.run.measuring import Bench
from claimtest.spec.audit import SIGNIFICANCE, Audit
from claimtest.spec.evidence import AuditVerdict, ClaimVerdict
from claimtest.spec.figures import Histogram
from claimtest.spec.requirement import Requirement
from claimtest.stats.estimates import Estimate, combine, rank_p
from claimtest.stats.verdicts import ROUNDING, Finding, judge

_FOR_AN_AUDIT: dict[ClaimVerdict, AuditVerdict] = {
    "supported": "survived",
    "refuted": "failed",
    "inconclusive": "undecided",
    "error": "error",
}


@dataclass(frozen=True)
class Answer:
    verdict: AuditVerdict
    reason: str
    variant: Result = field(default_factory=lambda: Result({}))
    decisive: list[str] = field(default_factory=list)


def run_audit(bench: Bench, audit: Audit, claimed: Result) -> Answer:
    """`claimed` is the claim's own result."""
    claim, setup = bench.file.claim, bench.setup.varied(audit.vary)
    rounding = ROUNDING[bench.runtime.dtype]
    if audit.expect == "reports":
        return Answer("reported", "", bench.measure(setup))
    if audit.expect == "holds":
        variant, required = bench.measure(setup), derived.spelled_out(claim.require, claim.sweep)
        finding = judge(variant.statistics, required, rounding=rounding)
        if finding.verdict == "supported":
            finding = _unmet_precondition(bench, variant, rounding) or finding
        reason = f"With the change, {finding.reason}"
        return Answer(_FOR_AN_AUDIT[finding.verdict], reason, variant, list(required))

    nones = derived.available(setup, claim.sweep, claim.require)
    name = audit.statistic or derived.effect_of(claim.require, setup.measure, nones) or ""
    real, none = claimed.statistics[name], nones[name] or 0.0
    direction = _direction(bench, name, claimed, none)
    if audit.expect == "halves":
        variant = bench.measure(setup)
        if _requirement(bench, name) is None and direction * (real.value - none) < 0:
            reason = f"The claim's {name} is {real.value:.4g}, so there is no effect to halve."
            return Answer("undecided", reason, variant, [name])
        return halves(name, real, variant, none, audit.share, rounding)
    variant = bench.measure(setup, draws=audit.draws)
    if lacking := real.undefined or variant.statistics[name].undefined:
        return Answer("undecided", f"{name} cannot be ranked: {lacking.rstrip('.')}.", variant)
    draws = drawn(bench, setup, variant, name, audit.draws)
    if 1 / (1 + len(draws)) > SIGNIFICANCE:
        reason = (
            f"{audit.draws} draws gave only {len(draws)} different "
            f"variant{'s' * (len(draws) > 1)}, too few to reach p = {SIGNIFICANCE}. Vary something "
            "that is drawn at random, or compare with one variant by `expect: halves`."
        )
        return Answer("undecided", reason, variant, [name])
    return outranks(name, real.value, variant, draws, direction)


def _unmet_precondition(bench: Bench, variant: Result, rounding: float) -> Finding | None:
    """Those that name another measure are not varied, and were met by the claim."""
    claim = bench.file.claim
    given = derived.spelled_out(claim.given, claim.sweep)
    own = {name: given[name] for name in given if name in variant.statistics}
    if own and (found := judge(variant.statistics, own, rounding=rounding)).verdict != "supported":
        return Finding("inconclusive", f"a precondition is not met: {found.reason}")
    return None


def _requirement(bench: Bench, name: str) -> Requirement | None:
    require = bench.file.claim.require
    return require.get(name) or require.get(name.replace(" mean", derived.EVERYWHERE))


def _direction(bench: Bench, name: str, claimed: Result, none: float) -> float:
    """+1 if the claim is that the statistic is high, or does not bound it; -1 if low.

    A claim can bound it through another statistic, which rises or falls with it. 0 is for one
    that should be near no effect: sparing other units than the claim's should do more harm.
    """
    requirement, sense = _requirement(bench, name), 1.0
    for other, own in bench.file.claim.require.items():
        stem, form = derived.stem_and_form(other)
        same = name == f"{bench.setup.measure.effect}{form.replace(derived.EVERYWHERE, ' mean')}"
        if requirement is None and same and claimed.senses.get(stem):
            requirement, sense = own, claimed.senses[stem]
    if requirement is None:
        return 1.0
    if requirement.between is None:
        return sense if requirement.above is not None else -sense
    if claimed.senses.get(SPARING):
        return 0.0
    return 1.0 if claimed.statistics[name].value >= none else -1.0


def halves(
    name: str, real: Estimate, variant: Result, none: float, share: float, rounding: float
) -> Answer:
    """Survived if the variant clearly keeps under `share` of the effect, group by group."""
    varied = variant.statistics[name]
    sign = 1.0 if real.value >= none else -1.0
    lead = combine(lambda a, b: sign * (share * (a - none) - (b - none)), real, varied)
    finding = judge({"lead": lead}, {"lead": Requirement(above=0)}, rounding=rounding)
    variant = replace(variant, statistics={**variant.statistics, "lead": lead})
    if not np.isfinite(lead.value) or real.value == none:
        reason = finding.reason.replace("lead", name, 1)
        return Answer(_FOR_AN_AUDIT[finding.verdict], reason, variant, [name, "lead"])
    kept = (varied.value - none) / (real.value - none)
    relation = {"supported": "under", "refuted": "over"}.get(finding.verdict, "not clearly under")
    reason = (
        f"The variant's {name} is {varied.value:.4g} against the claim's {real.value:.4g}: "
        f"it keeps {kept:.0%} of the effect, {relation} the {share:.0%} allowed."
    )
    if finding.verdict == "inconclusive":
        reason += finding.reason.replace("lead", " The room to spare (lead)", 1)
    return Answer(_FOR_AN_AUDIT[finding.verdict], reason, variant, [name, "lead"])


def _rank(real: float, draws: list[float], sign: float) -> Estimate:
    if not sign:
        return rank_p(-abs(real), -np.abs(draws))
    return rank_p(sign * real, sign * np.array(draws))


def outranks(name: str, real: float, variant: Result, draws: list[float], sign: float) -> Answer:
    """Survived if the real value is beyond nearly all the variants'."""
    p = _rank(real, draws, sign)
    if not np.isfinite(p.value):
        return Answer("error", f"{name} is not a finite number in every draw.", variant)
    extreme = round(p.value * (1 + len(draws))) - 1
    reason = (
        f"{extreme} of {len(draws)} variants reach the claim's {name} of {real:.4g} "
        f"(their median is {np.median(draws):.4g}): p = {p.value:.3g}."
    )
    figure = Histogram(title="The variants", x_label=name, draws=draws, real=real)
    variant = replace(variant, statistics={**variant.statistics, "p": p}, figures=[figure])
    return Answer("survived" if p.value <= SIGNIFICANCE else "failed", reason, variant, ["p"])
