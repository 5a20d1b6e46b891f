"""Prompts inside a model's chat template, up to where the template would write the reply."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from jinja2 import TemplateError

from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.spec.chat import ChatOptions

_PROMPT, _REPLY = "QUERYMARK", "REPLYMARK"
_OPEN_THOUGHT = re.compile(r"[<\[](?![^>\]]*(/|end))[^>\]]*(think|thought)[^>\]]*[>\]]\s*\Z", re.I)


@dataclass(frozen=True)
class Framed:
    texts: list[str]
    gap: str
    """What the template writes between each text and the reply."""
    before: int
    """How many characters of the template come before a prompt's own."""


def in_template(tokenizer: Any, table: Table) -> Framed:
    settings = table.chat if isinstance(table.chat, ChatOptions) else ChatOptions()
    options, reasoning = settings.variables, settings.reasoning
    system = [{"role": "system", "content": settings.system}] if settings.system else []
    template = _without_clock(tokenizer.get_chat_template(tools=options.get("tools")))

    def written(prompts: list[str], reply: str | None = None) -> list[str]:
        answer = [{"role": "assistant", "content": reply}] if reply else []
        chats = [[*system, {"role": "user", "content": each}, *answer] for each in prompts]
        try:
            return tokenizer.apply_chat_template(
                chats,
                tokenize=False,
                add_generation_prompt=not reply,
                chat_template=template,
                **options,
            )
        except TemplateError as error:
            raise DataError(f"{table.name}: the model's chat template refuses: {error}") from None

    (asking,), (answered,) = written([_PROMPT]), written([_PROMPT], _REPLY)
    if _PROMPT not in asking or (settings.system or "").strip() not in asking:
        lost = "system prompt" if _PROMPT in asking else "prompt"
        raise DataError(f"{table.name}: the model's chat template leaves the {lost} out")
    text, gap = _ending(tokenizer, asking, answered, reasoning=reasoning)
    if not reasoning and _OPEN_THOUGHT.search(text):
        raise DataError(
            f"{table.name}: the model's chat template opens a thought that no option closes, so "
            "an answer would be scored inside it. To read there, set the option enable_thinking."
        )
    old, new = (each.rpartition(_PROMPT)[2] for each in (asking, text))
    texts = [each.removesuffix(old) + new for each in written(list(table["prompt"]))]
    return Framed(texts, gap, asking.rindex(_PROMPT))


def _ending(tokenizer: Any, asking: str, answered: str, *, reasoning: bool) -> tuple[str, str]:
    """The text that the model is given, and what lies between that and a reply's own text."""
    lead, replied, _ = answered.partition(_REPLY)
    if replied and not reasoning:
        # A reply may start with a header of its own, or without the thought that is opened for it.
        header = lead.startswith(asking) and lead[len(asking) :].strip()
        if header or _OPEN_THOUGHT.search(asking):
            asking = lead
    if replied and lead.startswith(asking):
        gap = lead[len(asking) :]
    else:
        gap = "" if asking[-1].isspace() or (replied and lead[-1] != " ") else " "
    if asking.endswith(" "):
        alone, joined = tokenizer([asking, f"{asking}{gap}a"], add_special_tokens=False).input_ids
        if joined[: len(alone)] != alone:  # The space is part of the reply's first token.
            return asking[:-1], f" {gap}"
    return asking, gap


def _without_clock(template: str) -> str:
    """Some chat templates insert today's date. Put a fixed one in its place."""
    return re.sub(
        r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""",
        lambda call: repr(date(2024, 7, 26).strftime(call[2])),
        template,
    )
