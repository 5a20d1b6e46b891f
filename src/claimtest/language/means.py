"""The means that an ablation writes in place of states: which rows share one, and their values."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from claimtest.data.records import column_name
from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import DataError
from claimtest.language.positions import Mention, Positions, in_prompts, reading, require_in_step
from claimtest.language.sequences import Sequences
from claimtest.language.states import by_part
from claimtest.spec.layers import Site
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array
from claimtest.stats.folds import codes_of
from claimtest.stats.sparse import one_hot

FEWEST_PROMPTS = 4
"""A mean of fewer would be largely the row's own state."""
GIVEN_AWAY = 0.25
"""Sets of rows give a label away if they explain more than this share of its variance."""
ENCODED_AT_ONCE = 512
"""Tokens, which may each have tens of thousands of features."""
LABELS = ("class", "label", "answer")

# The pooled means. The first token's states can be a hundred times the rest, and would own one.
FIRST, LATER = 0, 1
# The weight of what stands in for a mean only if nothing else does.
SPARE = 1e-12

Key = tuple[object, ...]


@dataclass(frozen=True)
class _Side:
    """The prompts of one column, and the positions edited in each."""

    prompts: list[list[int]]
    places: list[list[int]]

    @classmethod
    def of(cls, model: Model, data: Table, positions: Positions) -> "_Side":
        prompts = model.encode(data)
        return cls(prompts, in_prompts(positions, model, data, prompts))

    def twin(self, model: Model, data: Table, positions: Positions, column: str) -> "_Side":
        """That of another column. One that lacks a mention is read where this side has it."""
        other = reading(data, column)
        try:
            return self.of(model, other, positions)
        except DataError:
            if not isinstance(positions, Mention):
                raise
        require_in_step(data, self.prompts, prompts := model.encode(other), column)
        return _Side(prompts, self.places)

    def keys(self, kind: str, data: Table) -> list[Key]:
        """Rows of one key have their edited tokens in step with each other."""
        names = {"template": data.columns.get("template"), "length": map(len, self.prompts)}
        own: Any = names.get(kind, [""] * len(data))
        pairs = zip(own, self.places, strict=True)
        return [(kind, name, len(places), places[0] == 0) for name, places in pairs]


class Means:
    """A mean for each position, among rows of one template or else of one length.

    `source` is the column of prompts that is averaged, over the rows `train`. `together` pools the
    templates, as is also done where they give the label away: their means would write it back.
    """

    def __init__(
        self,
        model: Model,
        data: Table,
        positions: Positions,
        train: Indices,
        *,
        source: str = "prompt",
        together: bool = False,
    ) -> None:
        self.model, self.data, self.train = model, data, train
        self.edited = self.read = _Side.of(model, data, positions)
        if (source := column_name(source)) != "prompt":
            self.read = self.edited.twin(model, data, positions, source)
        kinds, why = self._kinds(data, together)
        self.cells: dict[Key, int] = {}
        """The first of the means of each set of rows that is in use."""
        self.own: list[Key | None] = [None] * len(data)
        self.count = LATER + 1
        for kind in kinds:
            # Copies of the row's own prompt would write it back. Those of another would not.
            self._share(kind, data, data["prompt"] if source == "prompt" else data.origins)
        self.members = self._members([self.read.keys(kind, data) for kind in kinds])
        rows = "training rows" if len(train) < len(data) else "rows"
        self.note = f'The mean is of the "{source}" of the {rows}, {self._described()}.{why}'

    def _kinds(self, data: Table, together: bool) -> tuple[list[str], str]:
        """The ways to share a mean, from the best; and why, if the better ones are passed over."""
        kinds = [] if together else ["template", "length"]["template" not in data :]
        for place, kind in enumerate(kinds):
            if _gives_away(self.edited.keys(kind, data), data):
                kinds, why = kinds[:place], f" The {kind} would give the label away."
                break
        else:
            why = ""
        in_step = len({*self.edited.keys("", data), *self.read.keys("", data)}) == 1
        return [*kinds, *[""] * in_step], why

    def _share(self, kind: str, data: Table, texts: Array) -> None:
        keys, sharing = self.read.keys(kind, data), defaultdict(set)
        for row in self.train:
            sharing[keys[row]].add(texts[row])
        for row, key in enumerate(self.edited.keys(kind, data)):
            if self.own[row] is None and len(sharing[key]) >= (FEWEST_PROMPTS if kind else 1):
                self.own[row] = key
                if key not in self.cells:
                    self.cells[key] = self.count
                    self.count += len(self.edited.places[row])

    def _members(self, keys: list[list[Key]]) -> Any:
        """What each token of the training rows weighs in each mean: (means, tokens)."""
        entries, token = [], 0
        for row in self.train:
            cells = [self.cells[each[row]] for each in keys if each[row] in self.cells]
            for slot, place in enumerate(self.read.places[row]):
                entries += [(min(place, LATER), token, 1), (int(place == 0), token, SPARE)]
                entries += [(cell + slot, token, 1) for cell in cells]
                token += 1
        means, tokens, weights = zip(*entries, strict=True)
        return sparse.csc_array((weights, (means, tokens)), (self.count, token))

    def _described(self) -> str:
        words = {
            "template": "for each position, among rows of the same template",
            "length": "for each position, among rows of the same length",
            "": "for each position, across templates",
            None: "pooled over positions, with the first token apart",
        }
        used = [key and key[0] for key in self.own]
        ways = {said: used.count(kind) for kind, said in words.items() if kind in used}
        return "; ".join(f"{way} ({n} rows)" if len(ways) > 1 else way for way, n in ways.items())

    def values(
        self,
        site: Site,
        blocks: list[int],
        weights: Array | None = None,
        of: Callable[[Array], Array] | None = None,
    ) -> Array:
        """(weightings, means, blocks, width). `weights` is (weightings, rows of the table).

        They are the means of the states, or of what `of` makes of those.
        """
        counts = np.array([len(self.read.places[row]) for row in self.train])
        by_row = np.ones((1, len(counts))) if weights is None else weights[:, self.train]
        shares = [self.members * each for each in np.repeat(by_row, counts, axis=1)]
        shares = [(each / each.sum(axis=1)[:, None]).tocsc().astype("f4") for each in shares]
        total, ends = np.zeros(1, np.float32), np.append(0, counts.cumsum())
        prompts, places = ([each[row] for row in self.train] for each in vars(self.read).values())
        for part, states in by_part(self.model, prompts, places, site, blocks):
            step = len(states) if of is None else ENCODED_AT_ONCE
            for start in range(0, len(states), step):
                own = (
                    states[start : start + step] if of is None else of(states[start : start + step])
                )
                tokens = slice(first := ends[part[0]] + start, first + len(own))
                flat = own.reshape(len(own), -1)
                total = total + np.array([each[:, tokens] @ flat for each in shares])
        return total.reshape(len(shares), self.count, *own.shape[1:])

    def donors(self, rng: np.random.Generator) -> Indices:
        """For each row, a training row of another group, among those that its mean is over."""
        data, counts = self.data, np.array([*map(len, self.edited.places)])[self.train]
        groups, prompts = codes_of(data["group"]), codes_of(data["prompt"])
        sharing = defaultdict(list)
        for kind in {key[0] for key in self.cells}:
            keys = self.read.keys(str(kind), data)
            for place, row in enumerate(self.train):
                sharing[keys[row]].append(place)
        found = []
        for row, key in enumerate(self.own):
            other = (groups[self.train] != groups[row]) & (prompts[self.train] != prompts[row])
            alike = np.isin(np.arange(len(other)), sharing[key or ()])
            choices = alike & other, (counts == len(self.edited.places[row])) & other, other
            if not other.any():
                raise DataError(f"{data.origins[row]}: no other group has a row to resample from")
            found.append(rng.choice(self.train[next(each for each in choices if each.any())]))
        return np.array(found)

    def taken(self, sequences: Sequences, rows: Indices) -> Indices:
        """Which mean each token of each sequence takes. `rows` are the table's that are run."""
        table = np.full((len(rows), max(map(len, sequences.tokens))), LATER)
        table[:, 0] = FIRST
        for line, row in zip(table, rows, strict=True):
            if (key := self.own[row]) is not None:
                places = self.edited.places[row]
                line[places] = self.cells[key] + np.arange(len(places))
        return table[sequences.row]


def weights_of(trains: list[Indices], whole: list[Indices], rows: int) -> Array:
    """Weightings for `Means.values`: each of `trains`, with its `whole` for means that it lacks."""
    weights = np.zeros((len(trains), rows))
    for own, train, spare in zip(weights, trains, whole, strict=True):
        own[spare], own[train] = np.sqrt(SPARE), 1
    return weights


def _gives_away(keys: list[Key], data: Table) -> bool:
    """Whether rows of one key have the same class, or favour the same answer, more than others."""
    labels = [one_hot(codes_of(data[name])) for name in LABELS if name in data]
    if paired := "lead" in data and "competitor" in data:
        words = one_hot(codes_of(np.concatenate([data["lead"], data["competitor"]])))
        labels.append(words[: len(data)] - words[len(data) :])
    elif "lead" in data:
        labels.append(one_hot(codes_of(data["lead"])))
    cells = one_hot(codes_of(np.array([repr(key) for key in keys]))).T
    explained = any(_explained(label, cells) > GIVEN_AWAY for label in labels)
    return explained or (paired and _parts_opposites(data, cells))


def _parts_opposites(data: Table, cells: Any) -> bool:
    """Whether rows with the same two answers the other way round seldom share a cell.

    This finds singular and plural templates however many pairs of verbs they use.
    """
    both = [*zip(data["lead"], data["competitor"], strict=True)]
    pairs = one_hot(codes_of(np.array([repr(sorted(pair)) for pair in both])))
    one, other = (
        pairs * np.array([[(a < b) == way and a != b] for a, b in both]) for way in (1, 0)
    )
    opposites, sharing = (
        one.sum(axis=0) @ other.sum(axis=0),
        ((cells @ one) * (cells @ other)).sum(),
    )
    sizes = cells.sum(axis=1)
    chance = sizes @ (sizes - 1) / max(len(data) * (len(data) - 1), 1)
    shortfall, spread = chance * opposites - sharing, np.sqrt(opposites * chance * (1 - chance))
    return bool(shortfall > max(GIVEN_AWAY * chance * opposites, 2.5 * spread))


def _explained(vectors: Any, cells: Any) -> float:
    """The intraclass correlation of `vectors` (rows, width) among `cells` (cells, rows)."""
    rows, sizes, own = vectors.shape[0], cells.sum(axis=1), (vectors * vectors).sum(axis=1)
    if not (shared := sizes >= FEWEST_PROMPTS).any():
        return 0.0
    sums = cells @ vectors
    pairs = (sums * sums).sum(axis=1) - cells @ own
    within = (pairs[shared] / (sizes[shared] - 1)).sum() / sizes[shared].sum()
    anywhere = ((vectors.sum(axis=0) ** 2).sum() - own.sum()) / (rows * (rows - 1))
    return float((within - anywhere) / room) if (room := own.mean() - anywhere) > 1e-9 else 0.0
