"""Which kind of source the keys under `data` describe."""

from collections.abc import Mapping
from typing import Any

from claimtest.data.files import DataFile
from claimtest.data.rows import Rows
from claimtest.data.source import SETS, DataSource
from claimtest.data.templates import Templates
from claimtest.errors import DataError, unknown

OWN: dict[str, type[DataSource]] = {"file": DataFile, "rows": Rows, "templates": Templates}
"""The sources that hold a user's own data, by the key that marks each."""
KINDS = ("set", *OWN)
"""The keys under `data` that say where the rows come from."""
NO_KIND = 'data: name a built-in "set" or a "file", or give "rows" or "templates"'


def source_of(data: Mapping[str, Any]) -> tuple[type[DataSource], dict[str, Any]]:
    """The model that validates the data's options, and those options."""
    options = dict(data)
    if "set" in options:
        if (name := str(options.pop("set"))) not in SETS:
            raise DataError(unknown("data set", name, SETS))
        return SETS[name], options
    for kind, source in OWN.items():
        if kind in options:
            return source, options
    raise DataError(NO_KIND)


def outlasting(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """What still holds of `data` under `changes`: all of it, unless they name another source."""
    named = changes.keys() & KINDS
    # A set of one's own may have an option that is called `rows`.
    own = SETS[str(data["set"])].model_fields if str(data.get("set")) in SETS else data
    if "set" not in named and named <= own.keys():
        return dict(data)
    # How prompts start is the claim's choice. How answers join them, a set knows for itself.
    kept = ("bos",) if "set" in named else ("bos", "answer_space")
    return {key: data[key] for key in kept if key in data}
