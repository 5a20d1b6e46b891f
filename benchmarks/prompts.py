"""The token ids that workloads run on. Tokenizing is never timed, on any side."""

from itertools import accumulate

import numpy as np

from benchmarks.setting import Setting
from claimtest.data.files import DataFile
from claimtest.data.source import SETS, Request
from claimtest.data.table import Table
from claimtest.engine.tree.packing import shared_length
from claimtest.errors import DataError

Prompts = list[list[int]]
CHARACTERS_A_TOKEN = 8  # More than English takes, so a cut document still fills its passage.


def paper_prompts(setting: Setting, count: int) -> Prompts:
    """The first `count` rows of `--data`, or else of the relation graphs."""
    path = setting.options.data
    table = (DataFile(file=path) if path else SETS["relation-graphs"]()).load(Request("full"))
    return _encode(setting, table, count)


def unshared_prompts(setting: Setting, count: int) -> Prompts:
    """The same prompts, each with a first token of its own."""
    return [[first, *prompt[1:]] for first, prompt in enumerate(paper_prompts(setting, count), 300)]


def passages(setting: Setting, count: int, tokens: int) -> Prompts:
    """One from each of the corpus's documents, past the greeting that they all open with."""
    corpus = SETS["state-of-the-union"](characters=2 * tokens * CHARACTERS_A_TOKEN).load(Request())
    tokenizer = setting.model.reading(corpus).tokenizer
    documents = tokenizer(list(corpus["prompt"][:count]), verbose=False)["input_ids"]
    return [ids[tokens : 2 * tokens] for ids in documents]


def _encode(setting: Setting, table: Table, count: int) -> Prompts:
    if len(table) < count:
        raise DataError(f"{table.name} has {len(table)} prompts, and this size needs {count}")
    table = table.take(np.arange(count))
    return setting.model.reading(table).encode(table)


def token_count(prompts: Prompts) -> int:
    return sum(map(len, prompts))


def distinct_tokens(prompts: Prompts) -> int:
    """The tokens left once every shared prefix is counted once."""
    ordered = sorted(prompts)
    return token_count(prompts) - sum(map(shared_length, ordered, ordered[1:]))


def best_prefixes(prompts: Prompts) -> list[int]:
    """How much of each prompt to take from a cache of prefixes, so that the fewest tokens run.

    Neighbours in sorted order form runs, and a run caches what all its prompts share.
    """
    order = sorted(range(len(prompts)), key=prompts.__getitem__)
    best: list[tuple[int, list[int]]] = [(0, [])]  # For the first n: tokens saved, and prefixes.
    for end, index in enumerate(order, 1):
        last = prompts[index]
        # Each prompt keeps its last token, whose state is read.
        common = (shared_length(prompts[other][:-1], last) for other in reversed(order[:end]))
        options = [
            (best[end - size][0] + (size - 1) * shared, best[end - size][1] + [shared] * size)
            for size, shared in enumerate(accumulate(common, min), 1)
            if shared
        ]
        best.append(max(options, key=lambda option: option[0]))
    return np.array(best[-1][1])[np.argsort(order)].tolist()
