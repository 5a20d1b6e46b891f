"""What the parts of the language share. Each is at once the YAML, the Python API and a key."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, WrapValidator
from pydantic_core import InitErrorDetails, PydanticCustomError

from claimtest.errors import ClaimtestError
from claimtest.spec.document import explain
from claimtest.spec.fields import Strict

M = TypeVar("M", bound=BaseModel)


def plain(value: object) -> Any:
    """Python's and NumPy's values as YAML would give them. Parts stay as they are."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, PathLike):
        return fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def validated(model: type[M], settings: object) -> M:
    """`settings` from Python, with any mistakes in our own words."""
    try:
        return model.model_validate(plain(settings))
    except ValidationError as error:
        raise ClaimtestError("\n".join(explain(model, each) for each in error.errors())) from None


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass as _Explaining
else:

    class _Explaining(type(BaseModel)):
        # An `__init__` would do, but Pydantic would then call it for nested parts as well.
        def __call__(cls, *unnamed, **settings):
            if unnamed:
                raise ClaimtestError(f"{cls.__name__} takes its settings by name, as in YAML")
            return validated(cls, settings)


class Part(Strict, metaclass=_Explaining):
    """A key that Python reserves, such as `except`, is written there as `except_`."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)


def one_message(forms: str, mapping: type[BaseModel] | None = None) -> WrapValidator:
    """For a union, whose every branch would otherwise complain. A mapping is a `mapping`."""

    def validate(value: object, handler: Callable[[object], object], info: Any) -> object:
        if mapping is not None and isinstance(value, dict):
            return explained(mapping, value, info.context)
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"{value!r:.60} {forms}") from None

    return WrapValidator(validate)


def explained(model: type[M], value: object, context: Any) -> M:
    """Validate inside a validator. Only here is it known which keys a mistake could have meant."""
    try:
        return model.model_validate(value, context=context)
    except ValidationError as error:
        found = [
            InitErrorDetails(
                type=PydanticCustomError("explained", "{cause}", {"cause": explain(model, each)}),
                loc=each["loc"],
                input=each["input"],
            )
            for each in error.errors()
        ]
        raise ValidationError.from_exception_data(model.__name__, found) from None
