"""Where a piece of a prompt's text lies among its tokens."""

import re
import unicodedata
from typing import Any

from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.models.tokens import framed, require_text, tokenize

# Scripts that put no space between words, or none before a word's particles.
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)(?=[.,:]\d)|(?<=\d[.,:])(?=\d)")
# At the hyphen or apostrophe of Ann-Marie, O'Neil or can't, but not before the 's of Ann's.
_INSIDE_A_COMPOUND = re.compile(r"(?<=\w)(?=[-'\u2019]\w)(?!['\u2019]s\b)|(?<=\w[-'\u2019])(?=\w)")


def mentions(tokenizer: Any, table: Table, column: str, *, first: bool = False) -> list[list[int]]:
    """For each row, the positions of the words in `column`: their last mention, or their first."""
    require_text(table, f"in which to find the {column}")
    chat = framed(tokenizer, table)
    texts = chat.texts if chat else list(table["prompt"])
    offsets = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True).offset_mapping
    found = []
    for row, ids in enumerate(tokenize(tokenizer, texts, chat=bool(chat), bos=table.bos)):
        text, mention = texts[row], table[column][row]
        # A chat template's own words must not count as a mention.
        if not (starts := _whole(text, mention, chat.spans[row] if chat else [(0, len(text))])):
            inside = " as whole words" if mention and mention in table["prompt"][row] else ""
            raise DataError(
                f'{table.origins[row]}: the {column} "{mention}" is not in the prompt{inside}'
            )
        start = starts[0 if first else -1]
        spans = enumerate(offsets[row], len(ids) - len(offsets[row]))
        found.append([token for token, (a, b) in spans if a < start + len(mention) and b > start])
    return found


def _whole(text: str, words: str, spans: list[tuple[int, int]]) -> list[int]:
    """Where `words` start in the spans of `text`. Part of a compound is a last resort."""
    found = {
        start + at: alone for start, end in spans for at, alone in _starts(text[start:end], words)
    }
    return [at for at, alone in found.items() if alone] or list(found)


def _starts(text: str, words: str) -> list[tuple[int, bool]]:
    """Each place where `words` stand whole, and whether that is outside any compound."""
    starts = [match.start() for match in re.finditer(f"(?={re.escape(words)})", text) if words]
    whole = [at for at in starts if _between(text, at) and _between(text, at + len(words))]
    return [
        (at, not any(_INSIDE_A_COMPOUND.match(text, at + n) for n in (0, len(words))))
        for at in whole
    ]


def _between(text: str, place: int) -> bool:
    """Whether `place` lies between two words, and not inside one."""
    if _INSIDE_A_NUMBER.match(text, place):
        return False
    return place in (0, len(text)) or not all(map(_joins, text[place - 1 : place + 1]))


def _joins(letter: str) -> bool:
    in_a_word = letter == "_" or unicodedata.category(letter)[0] in "LMN"
    return in_a_word and not unicodedata.name(letter, "").startswith(_UNSPACED)
