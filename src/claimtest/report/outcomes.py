"""Rows gathered as a reader meets them: a claim on a model, with its audits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from claimtest.report.wording import counted, listed
from claimtest.spec.evidence import Row

Item = TypeVar("Item")
Key = TypeVar("Key")

NO_SOURCE = "No source given"


@dataclass(frozen=True)
class Outcome:
    """One claim on one model. `-k` can select audits alone, and then `row` is None."""

    rows: list[Row]
    """The claim's row if there is one, then its audits."""

    @property
    def lead(self) -> Row:
        return self.rows[0]

    @property
    def row(self) -> Row | None:
        return self.lead if self.lead.audit is None else None

    @property
    def audits(self) -> list[Row]:
        return [row for row in self.rows if row.audit is not None]

    @property
    def smoke_test(self) -> bool:
        return self.lead.random_weights

    @property
    def verdict(self) -> str:
        return self.row.verdict if self.row else "audits only"

    def audited(self, *verdicts: str) -> list[Row]:
        return [audit for audit in self.audits if audit.verdict in verdicts]

    @property
    def audit_summary(self) -> str:
        """The worst news first. Moot and reported audits decide nothing, and are not counted."""
        live = len(self.audits) - len(self.audited("moot", "reported"))
        leads = {"failed": "failed", "error": "could not run", "undecided": "undecided on"}
        parts = [
            f"{words} {count} of {counted(live, 'audit')}"
            for verdict, words in leads.items()
            if (count := len(self.audited(verdict)))
        ]
        return "; ".join(parts) or (f"survived {live} of {counted(live, 'audit')}" if live else "")

    @property
    def headline(self) -> str:
        """An error that stopped the claim stopped its audits too, which goes without saying."""
        if all(row.verdict == "error" for row in self.rows):
            return "error"
        return "; ".join(filter(None, [self.verdict, self.audit_summary]))


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Groups in the order that they are first met."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def outcomes(rows: Iterable[Row]) -> list[Outcome]:
    ordered = sorted(rows, key=lambda row: row.key)
    return [Outcome(group) for group in grouped(ordered, lambda row: row.key[:2]).values()]


def by_model(rows: Iterable[Row]) -> dict[str, list[Outcome]]:
    """Trained models first, then the smoke tests."""
    ordered = sorted(outcomes(rows), key=lambda one: (one.smoke_test, one.lead.model))
    return grouped(ordered, lambda one: one.lead.model)


def by_claim(rows: Iterable[Row]) -> dict[str, list[Outcome]]:
    """Within a claim, trained models first."""
    ordered = sorted(outcomes(rows), key=lambda one: (one.lead.claim, one.smoke_test))
    return grouped(ordered, lambda one: one.lead.claim)


def newest(found: Iterable[Outcome]) -> Row:
    """The row whose wording speaks for a claim: merged runs may have seen different versions."""
    return max((one.lead for one in found), key=lambda row: (row.audit is None, row.finished))


def by_source(rows: Iterable[Row]) -> dict[str, list[list[Outcome]]]:
    """Each source's claims, each claim as its outcomes."""
    claims = by_claim(rows).values()
    return grouped(claims, lambda found: newest(found).source or NO_SOURCE)


def shared_errors(rows: Iterable[Row]) -> dict[str, int]:
    """Reasons that several rows failed with, such as a gated checkpoint, and how many did."""
    errors = grouped((row for row in rows if row.verdict == "error"), lambda row: row.reason)
    return {reason: len(group) for reason, group in errors.items() if len(group) > 1}


def baseline_changes(rows: Iterable[Row]) -> list[tuple[str, str, str]]:
    """(claim, where, change). A moved threshold marks many rows of a claim, and is told once."""
    changed = sorted((row for row in rows if row.baseline_change), key=lambda row: row.key)
    groups = grouped(changed, lambda row: (row.claim, row.baseline_change or ""))
    return [(claim, _where(group), change) for (claim, change), group in groups.items()]


def _where(rows: list[Row]) -> str:
    return listed(
        one.lead.model if one.row else f"{one.lead.model} ({', '.join(r.key[2] for r in one.rows)})"
        for one in outcomes(rows)
    )
