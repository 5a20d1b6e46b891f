"""Where a piece of a prompt's text lies among its tokens."""

import re
import unicodedata
from typing import Any

from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.models.tokens import framed, tokenize

# Scripts that put no space between words, or none before a word's particles.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)(?=[.,:]\d)|(?<=\d[.,:])(?=\d)")
# At the hyphen or apostrophe of Ann-Marie, O'Neil or can't, but not before the 's of Ann's.
_INSIDE_A_COMPOUND = re.compile(r"(?<=\w)(?=[-'\u2019]\w)(?!['\u2019]s\b)|(?<=\w[-'\u2019])(?=\w)")


def mentions(tokenizer: Any, table: Table, column: str) -> list[list[int]]:
    """For each row, the positions of the last mention in its prompt of the words in `column`."""
    chat = framed(tokenizer, table)
    texts = chat.texts if chat else list(table["prompt"])
    offsets = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True).offset_mapping
    found = []
    for row, ids in enumerate(tokenize(tokenizer, texts, chat=bool(chat))):
        prompt, mention = table["prompt"][row].strip(), table[column][row]
        if (place := _last_whole(prompt, mention)) is None:
            inside = " as whole words" if mention and mention in prompt else ""
            raise DataError(
                f'{table.origins[row]}: the {column} "{mention}" is not in the prompt{inside}'
            )
        # A chat template's own words must not count as a mention.
        start = texts[row].index(prompt, chat.before if chat else 0) + place
        spans = enumerate(offsets[row], len(ids) - len(offsets[row]))
        found.append([token for token, (a, b) in spans if a < start + len(mention) and b > start])
    return found


def _last_whole(text: str, words: str) -> int | None:
    starts = [match.start() for match in re.finditer(f"(?={re.escape(words)})", text) if words]
    whole = [at for at in starts if _between(text, at) and _between(text, at + len(words))]
    alone = [
        at
        for at in whole
        if not any(_INSIDE_A_COMPOUND.match(text, at + n) for n in (0, len(words)))
    ]
    return max(alone or whole, default=None)


def _between(text: str, place: int) -> bool:
    """Whether `place` lies between two words, and not inside one."""
    if _INSIDE_A_NUMBER.match(text, place):
        return False
    return place in (0, len(text)) or not all(map(_joins, text[place - 1 : place + 1]))


def _joins(letter: str) -> bool:
    in_a_word = letter == "_" or unicodedata.category(letter)[0] in "LMN"
    return in_a_word and not unicodedata.name(letter, "").startswith(_UNSPACED)
