"""Whether, and how, prompts go inside the model's chat template."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, WrapValidator, field_validator

from claimtest.spec.fields import Strict, Text

# What `apply_chat_template` would take for itself, and not hand to the template.
_RESERVED = re.compile(
    r"self|conversations?|messages|chat_template|add_generation_prompt|continue_final_message"
    r"|tokenize|tokenizer_kwargs|padding|truncation|max_length|return_\w+"
)
SWITCHES = ("enable_thinking", "thinking", "thinking_budget")


class ChatOptions(Strict):
    system: Text | None = None
    """A system prompt, which comes before every prompt."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Variables of the template, such as `enable_thinking`. By default reasoning is off."""

    @field_validator("options")
    @classmethod
    def _only_variables(cls, options: dict[str, Any]) -> dict[str, Any]:
        if taken := [name for name in options if _RESERVED.fullmatch(name)]:
            raise ValueError(f'"{taken[0]}" is set by claimtest, and is no option of a template')
        for name in SWITCHES:
            if not isinstance(options.get(name, False), int):
                raise ValueError(f"{name} must be true, false or a number; found {options[name]!r}")
        return options

    @property
    def reasoning(self) -> bool:
        return any(self.options.get(name) for name in SWITCHES)

    @property
    def variables(self) -> dict[str, Any]:
        """`options`, with the switch for reasoning under every name that a template may give it."""
        on = self.reasoning
        budget = {} if on else {"thinking_budget": 0}
        return {"enable_thinking": on, "thinking": on, **budget, **self.options}


def _one_message(value: object, validate: Callable[[object], object]) -> object:
    if isinstance(value, dict):
        return ChatOptions.model_validate(value)
    try:
        return validate(value)
    except ValueError:
        raise ValueError(
            f"expected true, false or {{system: ..., options: ...}}; found {value!r:.60}"
        ) from None


ChatSetting = Annotated[bool | Literal["if-available"] | ChatOptions, WrapValidator(_one_message)]
