"""Plain substitution of `{name}`. Nothing between braces is evaluated."""

import re
from collections.abc import Mapping
from typing import Any

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
LITERAL = "write {{ and }} for braces that are text"


def names_in(value: Any) -> list[str]:
    """What stands in braces in a text, or in the texts of a list. Raises `ValueError`."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [name for item in items for name in names_in(item)]
    found = list(_BRACES.finditer(value)) if isinstance(value, str) else []
    if lone := [match[0] for match in found if len(match[0]) == 1]:
        raise ValueError(f'a "{lone[0]}" has no partner; {LITERAL}')
    return [match[1] for match in found if match[1] is not None]


def filled(value: Any, words: Mapping[str, str]) -> Any:
    """`value` with each name replaced by its word. Braces in the words stay as they are."""
    if isinstance(value, list):
        return [filled(item, words) for item in value]
    if isinstance(value, dict):
        return {key: filled(item, words) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    return _BRACES.sub(lambda match: match[0][0] if match[1] is None else words[match[1]], value)
