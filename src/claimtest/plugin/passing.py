"""Whether a row of evidence passes as a test."""

from typing import Literal

from claimtest.spec.evidence import Row

Status = Literal["passed", "failed", "expected failure"]


def outcome(row: Row, on_random: str, recorded: Row | None, moves: list[str]) -> tuple[Status, str]:
    """The outcome and, unless it passed, why.

    `recorded` is the same row in the baseline, and `moves` are how its question has changed.
    """
    said = f"{row.verdict}: {row.reason}"
    if row.verdict == "error":
        return "failed", said
    if moves:
        advice = "If that is meant, record the baseline again with --evidence."
        return "failed", f"{' '.join(moves)} {advice} Now {said}"
    objection = _objection(row, on_random, said)
    if recorded is None:
        return ("failed", objection) if objection else ("passed", "")
    if recorded.verdict != row.verdict:
        return "failed", f"the baseline has {recorded.verdict}; now {said}"
    return ("expected failure", f"{row.verdict}, as recorded") if objection else ("passed", "")


def _objection(row: Row, on_random: str, said: str) -> str | None:
    if not row.random_weights:
        return None if row.verdict in ("supported", "survived", "reported", "moot") else said
    if row.audit or on_random == "any" or (row.verdict == "supported") == (on_random == "present"):
        return None
    return f"on random weights the effect should be {on_random}, but the claim is {said}"
