"""Comparing a run with recorded evidence."""

from collections.abc import Iterator

from claimtest.report.outcomes import grouped
from claimtest.report.sameness import changed, known, same
from claimtest.report.wording import requirements
from claimtest.spec.evidence import Evidence, Row


class Baseline:
    def __init__(self, evidence: Evidence) -> None:
        self._by_claim = grouped(evidence.results, lambda row: row.claim)

    def match(self, row: Row) -> Row | None:
        """The recorded row that put the same question to the same data, if there is one."""
        old = self._recorded(row)
        if old is None or old.extent != row.extent or self.moves(row):
            return None
        return old if same(old, row, "data_digest") else None

    def moves(self, row: Row) -> list[str]:
        """How what it takes to get the verdict differs from the baseline's."""
        if (old := self._recorded(row)) is not None:
            settings = _settings(old, row) if old.extent == row.extent else ()
            return [*_demands(old, row), *settings, *self._dropped_audits(row)]
        # Rows of other models count, or a threshold could move unseen in a run on a new one.
        others = self._by_claim.get(row.claim, [])
        alike = [old for old in others if old.audit == row.audit] or others
        return min(([*_demands(old, row)] for old in alike), key=len, default=[])

    def change(self, row: Row) -> str | None:
        """Those moves, or else how the verdict differs."""
        if (old := self.match(row)) and old.verdict != row.verdict:
            return f"The verdict changed from {old.verdict} to {row.verdict}."
        return " ".join(self.moves(row)) or None

    def _dropped_audits(self, row: Row) -> Iterator[str]:
        for old in self._by_claim[row.claim] if row.audits is not None else ():
            if old.model == row.model and old.audit not in (None, *(row.audits or ())):
                yield f'The audit "{old.audit}" was dropped.'

    def _recorded(self, row: Row) -> Row | None:
        return next((old for old in self._by_claim.get(row.claim, []) if old.key == row.key), None)


def _demands(old: Row, new: Row) -> Iterator[str]:
    """What no scale or model can change."""
    pairs = {
        "thresholds": (old.thresholds, new.thresholds),
        "preconditions": (old.given, new.given),
    }
    for what, (before, after) in pairs.items():
        if before != after:
            yield f'The {what} moved from "{requirements(before)}" to "{requirements(after)}".'
    if known(old, new, "data_digest") and not same(old, new, "seed"):
        yield f"The seed changed from {old.provenance.seed} to {new.provenance.seed}."
    if old.audit != new.audit:
        return
    if old.expect != new.expect:
        yield f'The audit\'s expectation moved from "{old.expect}" to "{new.expect}".'
    elif old.share != new.share:
        yield f"The share that the audit allows moved from {old.share} to {new.share}."
    elif changed(old, new, "audit_digest"):
        yield "The audit's settings changed."


def _settings(old: Row, new: Row) -> Iterator[str]:
    """What two runs on one model at one scale must share. An early error leaves it unknown."""
    if not known(old, new, "data_digest"):
        return
    # A parameter that only one side has came with a release, unless the claim changed too.
    shared, every = old.measure.keys() & new.measure.keys(), {*old.measure, *new.measure}
    for name in sorted(shared if same(old, new, "claim_digest") else every):
        if (before := old.measure.get(name)) != (after := new.measure.get(name)):
            what = "measure" if name == "name" else f'parameter "{name}"'
            yield f"The {what} changed from {before} to {after}."
    if changed(old, new, "files_digest"):
        yield "A file that a parameter names, or a window of the card, has changed."
    if changed(old, new, "data_digest"):
        sides = [f"{each.data} ({each.rows} rows)" for each in (old.provenance, new.provenance)]
        how = f"from {sides[0]} to {sides[1]}" if sides[0] != sides[1] else "in content or options"
        yield f"The data changed {how}."
