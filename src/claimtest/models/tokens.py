"""Prompts and answers as token ids. Nothing is truncated, and every refusal names its row."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, takewhile
from typing import Any
from weakref import WeakKeyDictionary

from claimtest.data.cells import LIST, holds_messages
from claimtest.data.table import Chat, Table
from claimtest.errors import DataError
from claimtest.models.chat import Framed, in_template

LISTS_KEPT = 8

_latest: WeakKeyDictionary[Any, dict[tuple[str, ...], list[list[int]]]] = WeakKeyDictionary()


def framed(tokenizer: Any, table: Table) -> Framed | None:
    """The prompts inside the model's chat template, or None if they go as they are."""
    chats = [holds_messages(text) and text not in table.spelled for text in table["prompt"]]
    wanted = tokenizer.chat_template if table.chat == "if-available" else table.chat
    if not wanted and not any(chats):
        return None
    if not tokenizer.chat_template:
        raise DataError(f"{table.name} asks for a chat template, and this model has none")
    if not wanted and not all(chats):
        raise DataError(
            f"{table.origins[chats.index(False)]}: this prompt is plain text, and others are lists "
            "of messages; set chat to true, to make it a user's turn"
        )
    markers = tuple(
        token.content
        for token in tokenizer.added_tokens_decoder.values()
        if token.special and token.content.strip()
    )
    for origin, prompt in zip(table.origins, table["prompt"], strict=True):
        if prompt.lstrip().startswith(markers) and prompt not in table.spelled:
            raise DataError(
                f"{origin}: the prompt starts with a special token, and the chat template writes "
                "its own; remove it, or set chat to false"
            )
    return in_template(tokenizer, table)


def tokenize(
    tokenizer: Any, texts: Sequence[str], *, chat: bool = False, bos: bool = False
) -> list[list[int]]:
    """Each text's ids, after the tokens that the tokenizer starts a text with, or else with `bos`.

    Those are not written twice, and a chat template writes its own. What a tokenizer appends is
    left out, so that the last token is the text's.
    """
    start = _start(tokenizer, bos) if bos or not chat else []
    return [_started(start, ids) for ids in _bare(tokenizer, texts)]


def _bare(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    """Each look, audit and claim asks for a table's texts several times, so the last are kept."""
    if not len(texts):
        return []
    kept, key = _latest.setdefault(tokenizer, {}), tuple(texts)
    options = {"add_special_tokens": False, "truncation": False, "verbose": False}
    found = kept.pop(key, None) or tokenizer([*texts], **options)["input_ids"]
    kept[key] = found
    if len(kept) > LISTS_KEPT:
        del kept[next(iter(kept))]
    return [ids.copy() for ids in found]


def _start(tokenizer: Any, bos: bool) -> list[int]:
    sample = tokenizer("a", return_special_tokens_mask=True)
    start = sample["input_ids"][: sum(takewhile(bool, sample["special_tokens_mask"]))]
    if start or not bos:
        return start
    for token in (tokenizer.bos_token_id, tokenizer.eos_token_id):
        if token is not None:
            return [token]
    raise DataError("the data ask for `bos`, and this tokenizer has no BOS or EOS token")


def _started(start: list[int], ids: list[int]) -> list[int]:
    missing = next(n for n in range(len(start) + 1) if ids[: len(start) - n] == start[n:])
    return start[:missing] + ids


def require_fit(origin: str, length: int, context: int | None) -> None:
    if not length:
        raise DataError(f"{origin}: the prompt has no tokens")
    if context is not None and length > context:
        raise DataError(f"{origin}: {length} tokens, and the model takes at most {context}")


def require_text(table: Table, purpose: str) -> None:
    """Refuse prompts that are `spelled`. `purpose` is what needs their text."""
    for origin, prompt in zip(table.origins, table["prompt"], strict=True):
        if prompt in table.spelled:
            raise DataError(
                f"{origin}: the prompt is given as token ids, so it has no text {purpose}"
            )


def encode_prompts(tokenizer: Any, table: Table, context: int | None) -> list[list[int]]:
    chat = framed(tokenizer, table)
    texts = chat.texts if chat else table["prompt"]
    typed = [t for t, own in zip(texts, table["prompt"], strict=True) if own not in table.spelled]
    encoded = iter(tokenize(tokenizer, typed, chat=bool(chat), bos=table.bos))
    start, size = (_start(tokenizer, table.bos), len(tokenizer)) if table.spelled else ([], 0)
    prompts = []
    for origin, text in zip(table.origins, table["prompt"], strict=True):
        if text in table.spelled:
            ids = _started(start, list(map(int, table.spelled[text])))
            if strange := [token for token in ids if not 0 <= token < size]:
                raise DataError(f"{origin}: {strange[0]} is not among the {size} token ids")
        else:
            ids = next(encoded)
        require_fit(origin, len(ids), context)
        prompts.append(ids)
    return prompts


def single_answers(table: Table, column: str) -> list[list[str]]:
    """Each row's answer, as a list of one."""
    for origin, word in zip(table.origins, table[column], strict=True):
        if LIST.fullmatch(word):
            raise DataError(
                f"{origin}: the {column} {word:.60} is a list, and would be scored as one string, "
                "brackets and all; use the metric probability-difference, which takes lists, or "
                "give each answer a row of its own"
            )
    return [[word] for word in table[column]]


def require_distinct(
    table: Table, column: str, words: list[list[str]], answers: list[list[list[int]]]
) -> None:
    for origin, own, encoded in zip(table.origins, words, answers, strict=True):
        if len(set(map(tuple, encoded))) < len(encoded):
            again = next(own[n] for n, ids in enumerate(encoded) if ids in encoded[:n])
            raise DataError(
                f'{origin}: "{again}" has the same tokens as an earlier answer in "{column}", and '
                "would count twice"
            )


def answers_as_joined(table: Table, items: list[str]) -> list[str]:
    """Lists are often written [" is", " was"], with the space that is about to be added."""
    return [item.strip(" ") for item in items] if table.answer_space else items


def encode_answers(
    tokenizer: Any,
    table: Table,
    column: str,
    words: list[list[str]],
    context: int | None,
    always_spaced: bool = False,
) -> list[list[list[int]]]:
    """For each row, the tokens that each of its `words` adds when encoded with the prompt.

    In a chat they are joined as the template writes a reply. Otherwise a space goes between them,
    unless the prompt ends a line and `always_spaced` is off, or the table has no `answer_space`.
    """
    require_text(table, f"for the {column} to follow")
    chat = framed(tokenizer, table)
    texts = chat.texts if chat else list(table["prompt"])
    gaps = _gaps(table, texts, chat, always_spaced)
    tails = [[gap + word for word in own] for gap, own in zip(gaps, words, strict=True)]
    # With no space between them, " 17" and "50" would become the one token " 1750".
    apart = {} if table.answer_space else _unspaced(tokenizer, chain(*tails))
    pairs = [(text, tail) for text, own in zip(texts, tails, strict=True) for tail in own]
    joint = [(text, tail) for text, tail in pairs if tail not in apart or text.endswith(" ")]
    together = [*texts, *(text + tail for text, tail in joint)]
    encoded = tokenize(tokenizer, together, chat=bool(chat), bos=table.bos)
    wholes = dict(zip(joint, encoded[len(texts) :], strict=True))

    def added(row: int, word: str) -> list[int]:
        origin, prompt, tail = table.origins[row], encoded[row], gaps[row] + word
        if not word:
            raise DataError(f'{origin}: "{column}" is empty')
        if (whole := wholes.get((texts[row], tail))) is None:
            ids = apart[tail]
        elif whole[: len(prompt)] == prompt:
            ids = whole[len(prompt) :]
        elif chat and chat.gaps[row] is not None:
            # Some tokenizers split a template's last line breaks anew once a word follows.
            (ids,) = _bare(tokenizer, [tail])
        else:
            ids = []
        if not ids:
            raise DataError(
                f'{origin}: the end of the prompt merges with the answer "{word}" into one token; '
                + (
                    "remove any trailing space from the prompt"
                    if table.answer_space or texts[row].endswith(" ")
                    else "this tokenizer cannot write it apart without a space, so end the prompt "
                    "where a token ends"
                )
            )
        require_fit(origin, max(len(prompt) + len(ids) - 1, 1), context)
        return ids

    return [[added(row, word) for word in own] for row, own in enumerate(words)]


def _gaps(table: Table, texts: list[str], chat: Framed | None, always_spaced: bool) -> list[str]:
    """What goes between each text and its answer."""
    joins = (" ",) if always_spaced else (" ", "\n")
    gaps = [
        gap if gap is not None else "" if text.endswith(joins) else " "
        for text, gap in zip(texts, chat.gaps if chat else [None] * len(texts), strict=True)
    ]
    return gaps if table.answer_space else [gap.strip(" ") for gap in gaps]


def _unspaced(tokenizer: Any, words: Iterable[str]) -> dict[str, list[int]]:
    """The ids of those words that the tokenizer can write straight after another token."""
    distinct, found = list(dict.fromkeys(words)), {}
    decode = partial(tokenizer.decode, clean_up_tokenization_spaces=False)
    (letter,) = _bare(tokenizer, ["a"])
    # SentencePiece puts a space before a text's first word, but none after a line break.
    for lead in ("\n", ""):
        skipped, *encoded = _bare(tokenizer, [lead, *(lead + word for word in distinct)])
        for word, whole in zip(distinct, encoded, strict=True):
            if decode(letter + (ids := whole[len(skipped) :])) == decode(letter) + word:
                found[word] = ids
    return found


def single_tokens(tokenizer: Any, words: Sequence[str], chat: Chat = False) -> list[str]:
    """Those of `words` that are one token as an answer: after a space, or as a chat's reply."""
    found = framed(tokenizer, Table.of("answers", [{"prompt": ":"}], chat=chat))
    cue, gap = (found.texts[0], found.gaps[0] or "") if found else (":", " ")
    (alone, *joined) = tokenize(tokenizer, [cue, *(cue + gap + word for word in words)], chat=True)
    return [word for word, ids in zip(words, joined, strict=True) if ids[:-1] == alone]
