"""Which rows stand when two runs' evidence is put together."""

from claimtest.report.outcomes import grouped
from claimtest.spec.evidence import Evidence, Row
from claimtest.spec.fields import SCALES


def merge(earlier: Evidence, later: Evidence) -> Evidence:
    """One row for each key. A claim on a model never stands beside rows of its earlier self."""
    kept = grouped(sorted(earlier.results, key=_key), lambda row: row.key[:2])
    for pair, new in grouped(sorted(later.results, key=_key), lambda row: row.key[:2]).items():
        old = kept.get(pair, [])
        if not (old and _outweighs(old[0], new[0])):
            stay = [row for row in old if _belongs_with(row, new[0])]
            if old and old[0].key == new[0].key and not _same_inputs(old[0], new[0]):
                stay = []
            kept[pair] = list({row.key: row for row in (*stay, *new)}.values())
    return Evidence(results=sorted((row for rows in kept.values() for row in rows), key=_key))


def _key(row: Row) -> tuple[str, str, str]:
    return row.key


def _agree(*pairs: tuple[str | None, str | None]) -> bool:
    """An error can leave a digest unknown, and evidence of release 0.1.0 lacks some."""
    return all(a == b for a, b in pairs if a and b)


def _unchanged(old: Row, new: Row) -> bool:
    """Whether the two are of one claim, with the same files and weights, at any scale."""
    a, b = old.provenance, new.provenance
    return a.claim_digest == b.claim_digest and _agree((a.inputs_digest, b.inputs_digest))


def _belongs_with(old: Row, new: Row) -> bool:
    first, second = (row.provenance.versions.get("claimtest") for row in (old, new))
    return old.scale == new.scale and _unchanged(old, new) and _agree((first, second))


def _same_inputs(old: Row, new: Row) -> bool:
    """For two rows of one key. An audit's digests change with its own file too."""
    a, b = old.provenance, new.provenance
    same = (a.data_digest, a.model_digest) == (b.data_digest, b.model_digest)
    return same or old.audit is not None


def _outweighs(old: Row, new: Row) -> bool:
    """Whether `old` is a larger run of the same claim, which a smaller one must not displace."""
    a, b = old.provenance, new.provenance
    if old.verdict == "error" or SCALES.index(old.scale) <= SCALES.index(new.scale):
        return False
    if not _unchanged(old, new):
        return False
    if old.key != new.key:
        return True
    known = a.inputs_digest and b.inputs_digest
    if not known and not _agree((a.data, b.data), (a.model_digest, b.model_digest)):
        return False
    sizes = [(row.measure, [each.n for each in row.statistics.values()]) for row in (old, new)]
    return sizes[0] != sizes[1] or (a.data_digest, a.model_digest) != (
        b.data_digest,
        b.model_digest,
    )
