"""Whether two rows were computed from the same things, named as in `Provenance`."""

from claimtest.spec.evidence import Row


def same(old: Row, new: Row, *fields: str) -> bool:
    return all(getattr(old.provenance, name) == getattr(new.provenance, name) for name in fields)


def known(old: Row, new: Row, field: str) -> bool:
    """An error can leave a digest unknown, and evidence of release 0.1.0 lacks some."""
    return bool(getattr(old.provenance, field) and getattr(new.provenance, field))


def changed(old: Row, new: Row, *fields: str) -> bool:
    """Whether any of them is known to differ."""
    return any(known(old, new, name) and not same(old, new, name) for name in fields)
