"""A tokenizer with one token for each character, and the text that a character model learns."""

import string
from typing import Any

import numpy as np

from claimtest.data.corpora import Part, part_of
from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.spec.tokens import Indices

UNKNOWN = "\N{REPLACEMENT CHARACTER}"


def alphabet(corpus: Table, size: int) -> dict[str, int]:
    """The id of each of the corpus's characters. Others fill the spare ids, for prompts."""
    found = [UNKNOWN, *sorted(set().union(*corpus["prompt"]) - {UNKNOWN})]
    if len(found) > size:
        raise DataError(
            f"{corpus.name} needs {len(found)} ids, one for each character, and the model has "
            f"{size}; raise vocab_size in its card"
        )
    spare = [*string.printable, *map(chr, range(0xC0, 0xC0 + size))]
    return dict(zip(dict.fromkeys([*found, *spare]), range(size), strict=False))


def character_tokenizer(ids: dict[str, int]) -> Any:
    from tokenizers import Tokenizer, decoders, models
    from transformers import PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.BPE(ids, [], unk_token=UNKNOWN))
    tokenizer.decoder = decoders.Fuse()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, clean_up_tokenization_spaces=False)


def text_of(corpus: Table, part: Part, ids: dict[str, int], most: int | None = None) -> Indices:
    """One part's documents, joined. To fit in `most`, each gives the same share of itself."""
    documents = part_of(corpus, part)["prompt"]
    share = most / sum(map(len, documents)) if most else 1
    kept = "".join(document[: round(share * len(document))] for document in documents)
    return np.array([ids[character] for character in kept], np.intp)
