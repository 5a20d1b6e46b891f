"""The notation for layers. Layer l is the output of block l, counted from 0.

`8`, `-1`, `last`, `70%` (that share of the depth, rounded down), a range `3..5` or `70%..92%`
with both ends included, `20..25 of 28` (rescaled from a model of 28 blocks), `all`, the name of
a window, or a list of any of these.
"""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Annotated

from pydantic import BeforeValidator

from claimtest.errors import ModelError, unknown
from claimtest.registry import Registry

_POINT = r"-?[0-9]{1,4}|[0-9]{1,3}(?:\.[0-9]{1,4})?%|last"
_SPAN = re.compile(rf"({_POINT})(?: *\.\. *({_POINT}))?(?: of ([2-9]|[1-9][0-9]{{1,3}}))?")
_WINDOW = re.compile(r"[a-z][a-z0-9-]*")

Site = str
"""Where in a block states are read or edited. `models.sites` registers them."""


def _well_formed(value: object) -> object:
    for part in value if isinstance(value, list) and value else [value]:
        written = isinstance(part, int | str)
        if not (written and (_SPAN.fullmatch(str(part)) or _WINDOW.fullmatch(str(part)))):
            raise ValueError(
                f'{part!r} names no layers; write 8, "70%", "3..5", a window\'s name or a list'
            )
    return value


Layers = Annotated[int | str | list[int | str], BeforeValidator(_well_formed)]

WINDOWS: Registry[Layers] = Registry()
"""The windows that every model has unless its card replaces them. Each study adds its own."""


def resolve_layers(layers: Layers, depth: int, windows: Mapping[str, Layers]) -> list[int]:
    """The sorted, distinct layers that `layers` names in a model of `depth` blocks."""
    found: set[int] = set()
    several = isinstance(layers, Iterable) and not isinstance(layers, str)
    for part in map(str, layers if several else [layers]):  # type: ignore[arg-type]
        if span := _SPAN.fullmatch(part):
            found.update(_span(span, depth))
        elif part in windows:
            # A window may be written in terms of a default one, which cannot loop.
            found.update(resolve_layers(windows[part], depth, {}))
        elif part == "all":
            found.update(range(depth))
        elif part in WINDOWS:
            # Rescaled to a shallow model, a window would reach the layer that is read normed.
            named = resolve_layers(WINDOWS[part], depth, {})
            found.update(min(layer, max(depth - 2, 0)) for layer in named)
        else:
            raise ModelError(unknown("window", part, ["all", *WINDOWS, *windows]))
    if not found:
        raise ModelError("no layer is named")
    return sorted(found)


def _span(span: re.Match[str], depth: int) -> range:
    blocks = int(span[3] or depth)
    first, last = _point(span[1], blocks), _point(span[2] or span[1], blocks)
    if not 0 <= first <= last < blocks:
        raise ModelError(f'layers "{span[0]}" do not run upward within 0..{blocks - 1}')
    if span[3]:
        first, last = (_rescaled(end, blocks, depth) for end in (first, last))
    return range(first, last + 1)


def _rescaled(layer: int, blocks: int, depth: int) -> int:
    """Only the last layer becomes the last."""
    top = depth - 1 if layer == blocks - 1 else max(depth - 2, 0)
    return min(round(layer * (depth - 1) / (blocks - 1)), top)


def _point(text: str, depth: int) -> int:
    if text in ("last", "100%"):
        return depth - 1
    if text.endswith("%"):
        return int(Fraction(text[:-1]) * depth / 100)
    return int(text) + depth if int(text) < 0 else int(text)
