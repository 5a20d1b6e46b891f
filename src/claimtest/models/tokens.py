"""Prompts and answers as token ids. Nothing is truncated, and every refusal names its row."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from claimtest.data.table import Chat, Table
from claimtest.errors import DataError
from claimtest.models.chat import Framed, in_template

# A list as JSON, YAML, Python or R writes one. "[MASK]" is a word.
_LIST = re.compile(r"""\[.*[,"'].*\]|\[[-\d.]+\]|c?[({]\s*["'].*,.*[)}]""", re.DOTALL)


def framed(tokenizer: Any, table: Table) -> Framed | None:
    """The prompts inside the model's chat template, or None if they go as they are."""
    if not table.chat or (table.chat == "if-available" and not tokenizer.chat_template):
        return None
    if not tokenizer.chat_template:
        raise DataError(f"{table.name} asks for a chat template, and this model has none")
    markers = tuple(
        token.content
        for token in tokenizer.added_tokens_decoder.values()
        if token.special and token.content.strip()
    )
    for origin, prompt in zip(table.origins, table["prompt"], strict=True):
        if prompt.lstrip().startswith(markers):
            raise DataError(
                f"{origin}: the prompt starts with a special token, and the chat template writes "
                "its own; remove it, or set chat to false"
            )
    return in_template(tokenizer, table)


def tokenize(tokenizer: Any, texts: Sequence[str], *, chat: bool = False) -> list[list[int]]:
    """Each text's ids, after the tokens that the tokenizer starts a text with.

    Those are not written twice, and a chat template writes its own. What a tokenizer appends is
    left out, so that the last token is the text's.
    """
    options = {"add_special_tokens": False, "truncation": False, "verbose": False}
    encoded: list[list[int]] = tokenizer(list(texts), **options)["input_ids"]
    if chat:
        return encoded
    sample = tokenizer("a", return_special_tokens_mask=True)
    start = sample["input_ids"][: sum(takewhile(bool, sample["special_tokens_mask"]))]
    return [_started(start, ids) for ids in encoded]


def _started(start: list[int], ids: list[int]) -> list[int]:
    missing = next(n for n in range(len(start) + 1) if ids[: len(start) - n] == start[n:])
    return start[:missing] + ids


def _require_fit(sequences: Sequence[Sequence[int]], table: Table, context: int | None) -> None:
    for origin, ids in zip(table.origins, sequences, strict=True):
        if not ids:
            raise DataError(f"{origin}: the prompt has no tokens")
        if context is not None and len(ids) > context:
            raise DataError(f"{origin}: {len(ids)} tokens, and the model takes at most {context}")


def encode_prompts(tokenizer: Any, table: Table, context: int | None) -> list[list[int]]:
    chat = framed(tokenizer, table)
    prompts = tokenize(tokenizer, chat.texts if chat else list(table["prompt"]), chat=bool(chat))
    _require_fit(prompts, table, context)
    return prompts


def encode_answers(
    tokenizer: Any, table: Table, column: str, context: int | None, *, always_spaced: bool = False
) -> list[list[int]]:
    """The tokens that each row's answer adds when it is encoded together with its prompt.

    In a chat they are joined as the template writes a reply. Otherwise a space goes between them,
    unless the prompt ends a line and `always_spaced` is off.
    """
    chat, joins = framed(tokenizer, table), (" ",) if always_spaced else (" ", "\n")
    texts = chat.texts if chat else list(table["prompt"])
    whole = [
        text + (chat.gap if chat else "" if text.endswith(joins) else " ") + word
        for text, word in zip(texts, table[column], strict=True)
    ]
    prompts, wholes = (tokenize(tokenizer, each, chat=bool(chat)) for each in (texts, whole))
    for row, (prompt, ids) in enumerate(zip(prompts, wholes, strict=True)):
        if chat and ids[: len(prompt)] != prompt:
            # Some tokenizers split a template's last line breaks anew once a word follows.
            wholes[row] = (
                prompt + tokenize(tokenizer, [chat.gap + table[column][row]], chat=True)[0]
            )
    _require_fit([ids[:-1] or ids for ids in wholes], table, context)
    for origin, word, prompt, ids in zip(
        table.origins, table[column], prompts, wholes, strict=True
    ):
        if not word:
            raise DataError(f'{origin}: "{column}" is empty')
        if _LIST.fullmatch(word):
            raise DataError(
                f"{origin}: the {column} {word:.60} is a list, and would be scored as one string, "
                "brackets and all; give each answer a row of its own"
            )
        if ids[: len(prompt)] != prompt or len(ids) == len(prompt):
            raise DataError(
                f'{origin}: the end of the prompt merges with the answer "{word}" into one token; '
                "remove any trailing space from the prompt"
            )
    return [ids[len(prompt) :] for prompt, ids in zip(prompts, wholes, strict=True)]


def single_tokens(tokenizer: Any, words: Sequence[str], chat: Chat = False) -> list[str]:
    """Those of `words` that are one token as an answer: after a space, or as a chat's reply."""
    found = framed(tokenizer, Table.of("answers", [{"prompt": ":"}], chat=chat))
    cue, gap = (found.texts[0], found.gap) if found else (":", " ")
    (alone, *joined) = tokenize(tokenizer, [cue, *(cue + gap + word for word in words)], chat=True)
    return [word for word, ids in zip(words, joined, strict=True) if ids[:-1] == alone]
