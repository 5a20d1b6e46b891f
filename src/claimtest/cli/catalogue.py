"""What the registries say of a measure or a data set, for `list`, `new` and the manual."""

import json
import re
from dataclasses import dataclass
from inspect import getdoc
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from claimtest.errors import ClaimtestError, unknown
from claimtest.measures.base import MEASURES, Measure
from claimtest.report.wording import one_line

_WORD = re.compile(r"[A-Za-z][\w.-]*")


@dataclass(frozen=True)
class Parameter:
    name: str
    default: str | None
    """As YAML. None if the parameter is required."""
    meaning: str


def find_measure(name: str) -> Measure:
    if name not in MEASURES:
        raise ClaimtestError(unknown("measure", name, MEASURES))
    return MEASURES[name]


def summary(documented: object) -> str:
    """The first paragraph of a docstring."""
    return one_line((getdoc(documented) or "").partition("\n\n")[0])


def family(measure: Measure) -> str:
    return MEASURES.family(measure.name)


def as_yaml(value: object) -> str:
    """On one line, with quotes round any text that could be misread."""
    match plain := to_jsonable_python(value):
        case dict():
            pairs = (f"{as_yaml(key)}: {as_yaml(item)}" for key, item in plain.items())
            return f"{{{', '.join(pairs)}}}"
        case list():
            return f"[{', '.join(map(as_yaml, plain))}]"
        case str() if _WORD.fullmatch(plain) and plain.lower() not in ("true", "false", "null"):
            return plain
    return json.dumps(plain, ensure_ascii=False)


def parameters(model: type[BaseModel]) -> list[Parameter]:
    found = []
    for name, field in model.model_fields.items():
        default = None if field.is_required() else field.get_default(call_default_factory=True)
        choices = ", ".join(map(str, _choices(field.annotation)))
        meaning = f"{field.description or ''} {f'Choices: {choices}.' if choices else ''}"
        written = None if field.is_required() else as_yaml(default)
        found.append(Parameter(field.alias or name, written, one_line(meaning)))
    return found


def _choices(annotation: Any) -> list[object]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def needs(measure: Measure) -> list[str]:
    """What a claim must supply, and what it gets without asking, in sentences."""
    sentences = [f"Columns: {', '.join(['prompt', *measure.columns])}."]
    if measure.compares:
        sentences.append("It compares the model with the one named by `against`.")
    sentences.append(f"Default audits: {', '.join(measure.audits) or 'none'}.")
    for scale, defaults in measure.scales.items():
        listed = ", ".join(f"{name} is {as_yaml(value)}" for name, value in defaults.items())
        sentences.append(f"At {scale} scale, {listed}.")
    return sentences
