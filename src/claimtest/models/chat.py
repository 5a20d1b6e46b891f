"""Prompts inside a model's chat template, up to where the template would write the reply."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from jinja2 import TemplateError

from claimtest.data.cells import Message, holds_messages, messages_in
from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.spec.chat import ChatOptions

_PROMPT, _REPLY = "QUERYMARK", "REPLYMARK"
_OPEN_THOUGHT = re.compile(r"[<\[](?![^>\]]*(/|end))[^>\]]*(think|thought)[^>\]]*[>\]]\s*\Z", re.I)


@dataclass(frozen=True)
class Framed:
    texts: list[str]
    gaps: list[str | None]
    """What the template writes between each text and the reply; None where the reply has begun."""
    spans: list[list[tuple[int, int]]]
    """Where each prompt's own words start and end in its text, message by message."""


def in_template(tokenizer: Any, table: Table) -> Framed:
    settings = table.chat if isinstance(table.chat, ChatOptions) else ChatOptions()
    options, reasoning = settings.variables, settings.reasoning
    system = [{"role": "system", "content": settings.system}] if settings.system else []
    template = _without_clock(tokenizer.get_chat_template(tools=options.get("tools")))

    def written(chats: list[list[Message]], reply: str | None = None) -> list[str]:
        answer = [{"role": "assistant", "content": reply}] if reply else []
        try:
            return tokenizer.apply_chat_template(
                [[*system, *chat, *answer] for chat in chats],
                tokenize=False,
                add_generation_prompt=not reply,
                chat_template=template,
                **options,
            )
        except TemplateError as error:
            raise DataError(f"{table.name}: the model's chat template refuses: {error}") from None

    sample = [[{"role": "user", "content": _PROMPT}]]
    (asking,), (answered,) = written(sample), written(sample, _REPLY)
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
    chats, replies = zip(*(_turns(table, row, settings) for row in range(len(table))), strict=True)

    @cache
    def frame(roles: tuple[str, ...]) -> list[str]:
        """The template's own words before each message."""
        (marked,) = written([[{"role": role, "content": _PROMPT} for role in roles]])
        return marked.rsplit(_PROMPT, len(roles))

    found = Framed([], [], [])
    rows = zip(table.origins, chats, replies, written(list(chats)), strict=True)
    for origin, chat, reply, whole in rows:
        if any(each["content"].strip() not in whole for each in chat if each["role"] == "system"):
            raise DataError(f"{origin}: the model's chat template leaves the system prompt out")
        text = whole.removesuffix(old) + new
        spans = _spans(text, chat, frame(tuple(message["role"] for message in chat)))
        if reply:
            text += gap + reply
            spans.append((len(text) - len(reply), len(text)))
        found.texts.append(text)
        found.gaps.append(None if reply else gap)
        found.spans.append(spans)
    return found


def _turns(table: Table, row: int, settings: ChatOptions) -> tuple[list[Message], str]:
    """A row's messages up to the user's last, and as much of the reply as it gives."""
    origin, prompt = table.origins[row], table["prompt"][row]
    if not holds_messages(prompt):
        return [{"role": "user", "content": prompt}], ""
    try:
        chat = messages_in(prompt)
    except ValueError as error:
        raise DataError(f"{origin}: the prompt {error}") from None
    reply = chat.pop()["content"] if chat[-1]["role"] == "assistant" else ""
    if not chat or chat[-1]["role"] != "user":
        raise DataError(
            f"{origin}: the messages must end with a user's, or with the assistant's reply to one"
        )
    if settings.system and chat[0]["role"] == "system":
        raise DataError(f"{origin}: the messages have a system prompt, and `chat` sets another")
    return chat, reply


def _spans(text: str, chat: list[Message], frame: list[str]) -> list[tuple[int, int]]:
    spans, end = [], 0
    for message, before in zip(chat, frame, strict=False):
        words = message["content"].strip()
        if (start := text.find(words, end + len(before))) >= 0:
            spans.append((start, end := start + len(words)))
    return spans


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
