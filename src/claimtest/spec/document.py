"""Read YAML as plain data with line numbers, and validate it with Pydantic.

Values are built from PyYAML's parser events, so no tag can construct an object. Scalars follow
YAML 1.2: `1e-3` is a number, while `no`, `1:30` and `2026-04-14` are text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from claimtest.errors import FileError, Problem, unknown

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 20_000  # counted with aliases expanded
CHARACTERS_IN_A_VALUE = 100  # Longer text counts as several, or aliases could multiply it.
MAX_PROBLEMS = 50  # Looking for the nearest name to each of thousands would take minutes.

Location = tuple[str | int, ...]
M = TypeVar("M", bound=BaseModel)

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")
_FLOAT = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]{1,3})?")
_COMMIT = re.compile(r"[0-9]{4,}e[0-9]{2,}")  # A short hash, and no number that anyone writes.


@dataclass
class Document:
    """A YAML file's top-level mapping, the line of each key, and the mistakes found so far."""

    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[Location, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def line(self, at: Location) -> int:
        """The line of `at`, or of the nearest enclosing key that the file has."""
        return next((self.lines[at[:n]] for n in range(len(at), 0, -1) if at[:n] in self.lines), 1)

    def complain(self, at: Location, cause: str) -> None:
        self.problems.append(Problem(self.path, self.line(at), cause))
        if len(set(self.problems)) >= MAX_PROBLEMS:
            stopped = Problem(self.path, 1, f"checking stopped at {MAX_PROBLEMS} mistakes")
            raise FileError([stopped, *self.problems])

    def validate(self, model: type[M], value: object, at: Location = ()) -> M | None:
        """Validate `value`, which stands at `at`; note every mistake and return None if any."""
        try:
            return model.model_validate(value, context={"folder": self.path.parent})
        except ValidationError as error:
            for detail in error.errors():
                self.complain((*at, *detail["loc"]), explain(model, detail))
            return None

    def finish(self, value: M | None) -> M:
        """Return `value`, or raise every mistake noted."""
        if self.problems or value is None:
            raise FileError(self.problems)
        return value


def read_document(path: Path) -> Document:
    """Parse one YAML file. Raises `FileError` if nothing can be made of it."""
    document = Document(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise _refusal(path, 1, f"the file is larger than the limit of {MAX_BYTES // 1024} KB")
        document.data = _Builder(document, yaml.parse(content, Loader=_PARSER)).build()
    except OSError as error:
        raise _refusal(path, 1, f"cannot read the file: {error.strerror}") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise _refusal(path, line, f"{error.reason}; save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _refusal(path, line, _syntax_cause(error, content, line)) from None
    return document


def read_model(path: Path, model: type[M]) -> M:
    """Read a file that needs no check beyond its Pydantic model."""
    document = read_document(path)
    return document.finish(document.validate(model, document.data))


def explain(model: type[BaseModel], detail: ErrorDetails) -> str:
    """One of Pydantic's findings, in the file's own terms."""
    location = detail["loc"]
    name = next((part for part in reversed(location) if isinstance(part, str)), "")
    if detail["type"] == "explained":
        return detail["msg"]
    if detail["type"] == "extra_forbidden":
        return unknown("key", name, _keys_at(model, location[:-1]))
    if detail["type"] == "missing" and isinstance(location[-1], str):
        return f'missing key "{name}"'
    if detail["type"] == "value_error":
        cause = str(detail["ctx"]["error"])
    else:
        message = re.sub(r"dictionary( or instance of \w+)?", "mapping", detail["msg"])
        cause = f"{message[0].lower()}{message[1:]}; found {detail['input']!r:.60}"
    return f"{name}: {cause}" if name else cause


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    for part in location:
        if part in model.model_fields:
            model = _model_in(model.model_fields[str(part)].annotation) or model
    return [info.alias or name for name, info in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _refusal(path: Path, line: int, cause: str) -> FileError:
    return FileError([Problem(path, line, cause)])


def _syntax_cause(error: yaml.MarkedYAMLError, content: bytes, line: int) -> str:
    cause = f"not valid YAML: {error.problem}"
    if re.match(rb" *\t", b"".join(content.splitlines()[line - 1 : line])):
        return f"{cause}; indent with spaces, not tabs"
    if content.lstrip().startswith(b"```"):
        return f"{cause}; remove the ``` lines round it"
    if spaced := re.search(rb"(^ *|:)\xc2\xa0", content, re.MULTILINE):
        where = content.count(b"\n", 0, spaced.end()) + 1
        return f"{cause}; line {where} has a no-break space where it needs a plain one"
    if "mapping values" in cause:
        return f'{cause}; check the indentation, and quote text that holds ": "'
    if error.context and error.context_mark:
        return f"{cause} ({error.context} from line {error.context_mark.line + 1})"
    return cause


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _scalar(event: yaml.ScalarEvent) -> object:
    text = event.value
    if event.style or _COMMIT.fullmatch(text):
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)


def _depth(value: object) -> int:
    items = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(_depth, items)) if isinstance(items, list) and items else 0


class _Builder:
    """Turns parser events into values, within the limits."""

    def __init__(self, document: Document, events: Iterator[Any]) -> None:
        self.document = document
        self.events = events
        self.anchors: dict[str, tuple[object, int]] = {}
        self.count = 0

    def build(self) -> dict[str, Any]:
        found = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self.value(next(self.events), ())
                if value is not None and found is not None:
                    raise self.refuse(event, "a second YAML document; use one file for each")
                found = found if value is None else value
        if not isinstance(found, dict):
            what = "is empty" if found is None else 'must hold "key: value" lines'
            raise _refusal(self.document.path, 1, f"the file {what}")
        return found

    def refuse(self, event: Any, cause: str) -> FileError:
        return _refusal(self.document.path, _line(event), cause)

    def value(self, event: Any, at: Location) -> object:
        aliased = (
            self.anchors.get(str(event.anchor)) if isinstance(event, yaml.AliasEvent) else None
        )
        if len(at) + (_depth(aliased[0]) if aliased else 0) > MAX_DEPTH:
            raise self.refuse(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        before = self.count
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(event, f'"*{event.anchor}" has no anchor before it')
            value, size = self.anchors[event.anchor]
            self.count += size
        else:
            self.count += 1
            value = self.fresh(event, at)
            if event.anchor:
                self.anchors[event.anchor] = value, self.count - before
        if self.count > MAX_VALUES:
            raise self.refuse(event, f"more than the limit of {MAX_VALUES:,} values")
        return value

    def fresh(self, event: Any, at: Location) -> object:
        if event.tag:
            raise self.refuse(event, f"YAML tags are not allowed; found {event.tag}")
        if isinstance(event, yaml.ScalarEvent):
            self.count += len(event.value) // CHARACTERS_IN_A_VALUE
            return _scalar(event)
        if isinstance(event, yaml.MappingStartEvent):
            return self.mapping(at)
        items: list[object] = []
        while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
            self.document.lines[*at, len(items)] = _line(item)
            items.append(self.value(item, (*at, len(items))))
        return items

    def mapping(self, at: Location) -> dict[str, object]:
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refuse(event, "a key must be plain text")
            key, line = event.value, _line(event)
            self.count += len(key) // CHARACTERS_IN_A_VALUE
            first = self.document.lines.setdefault((*at, key), line)
            value = self.value(next(self.events), (*at, key))
            if key == "<<" and isinstance(value, dict):
                merged = value | merged
            elif key in own:
                cause = f'duplicate key "{key}"; it is first set on line {first}'
                self.document.problems.append(Problem(self.document.path, line, cause))
            else:
                own[key] = value
        return merged | own
