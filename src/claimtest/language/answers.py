"""Score each row's two answers whole: log p(lead) - log p(competitor), after its prompt.

For answers of one token this is the difference of their logits.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.engine.requests import Edit, Intervention, Read, Rows
from claimtest.errors import DataError
from claimtest.language.trial import Params, Trial
from claimtest.spec.tokens import Indices
from claimtest.stats.estimates import Array

if TYPE_CHECKING:
    from torch import Tensor

COLUMNS = ("lead", "competitor")
NO_TOKEN = -1


class PairingParams(Params):
    prompts: Literal["own", "mismatched"] = "own"
    """`mismatched` gives each row the prompt of another."""

    def paired(self, trial: Trial) -> Table:
        data = trial.data
        if self.prompts == "own":
            return data
        order = trial.variation("prompts").permutation(len(data))
        following = np.roll(order, -1)[np.argsort(order)]
        return data.with_column("prompt", data["prompt"][following])


@dataclass(frozen=True)
class Answers:
    """The token sequences that score a table's answers.

    A row's first sequence is its prompt and the lead. It also scores the competitor's first
    token, so a second is needed only for a competitor of several tokens.
    """

    model: Model
    data: Table
    prompts: list[list[int]]
    sequences: list[list[int]]
    row: Indices
    """The row of each sequence."""
    scored: list[range]
    """For each sequence, the positions that predict a token of an answer."""
    pairs: Indices
    """For each scored position in turn, the lead's token and the competitor's."""

    @classmethod
    def of(cls, model: Model, data: Table) -> Self:
        prompts = model.encode(data)
        leads, competitors = (model.answers(data, column) for column in COLUMNS)
        sequences, rows, scored, pairs = [], [], [], []
        for row, (prompt, lead, other) in enumerate(zip(prompts, leads, competitors, strict=True)):
            if lead == other:
                raise DataError(f"{data.origins[row]}: the lead and the competitor are the same")
            first = [(lead[0], other[0]), *((token, NO_TOKEN) for token in lead[1:])]
            for answer, own in (lead, first), (other, [(NO_TOKEN, token) for token in other[1:]]):
                if own:
                    sequence = prompt + answer[:-1]
                    sequences.append(sequence)
                    rows.append(row)
                    scored.append(range(len(sequence) - len(own), len(sequence)))
                    pairs += own
        return cls(model, data, prompts, sequences, np.array(rows), scored, np.array(pairs))

    @property
    def notes(self) -> list[str]:
        """Tied embeddings echo the input token, which can pass for an answer."""
        rows = zip(self.data.origins, self.prompts, self.pairs[self._first_terms], strict=True)
        echoes = [origin for origin, prompt, first in rows if prompt[-1] in first]
        note = "{} prompts end in an answer's first token (first at {}), which may just be echoed."
        return [note.format(len(echoes), echoes[0])] if echoes else []

    def by_layer(self, layers: Sequence[int]) -> Array:
        """The scores read out of each layer's states: (rows, layers). Stored."""
        terms = self.model.remember(_terms, self.sequences, self.scored, self.pairs, list(layers))
        return np.add.reduceat(terms, self._first_terms, dtype=np.float64)

    def unedited(self) -> Array:
        """The model's own scores: (rows,). Stored."""
        return self.by_layer([self.model.shape.depth - 1])[:, 0]

    def in_variants(self, edits: Sequence[Edit], count: int = 1) -> Intervention:
        """`edits`, made `count` times over. See `variant_of_case`."""
        return Intervention(edits, np.tile(np.arange(len(self.sequences)), count))

    def variant_of_case(self, count: int) -> Indices:
        return np.repeat(np.arange(count), len(self.sequences))

    def edited(self, interventions: Sequence[Intervention]) -> Array:
        """The scores under every variant of each intervention, in order: (variants, rows)."""
        read = _read(self.model, self.scored, self.pairs, [self.model.shape.depth - 1])
        terms = np.concatenate(self.model.intervene(self.sequences, interventions, read))
        terms = terms.reshape(-1, len(self.pairs))
        return np.add.reduceat(terms, self._first_terms, axis=1, dtype=np.float64)

    @property
    def _first_terms(self) -> Indices:
        row_of_term = np.repeat(self.row, [len(positions) for positions in self.scored])
        return np.searchsorted(row_of_term, np.arange(len(self.data)))


def row_finder(positions: Sequence[Sequence[int]]) -> Callable[[Rows], Indices]:
    """Finds any rows among those that `Model.capture` returns for `positions`."""
    table = np.zeros((len(positions), 1 + max(map(max, positions))), np.intp)
    counts = [len(own) for own in positions]
    owners = np.repeat(np.arange(len(positions)), counts)
    table[owners, np.concatenate(positions)] = np.arange(sum(counts))
    return lambda rows: table[rows.prompt, rows.position]


def _read(model: Model, scored: list[range], pairs: Indices, layers: list[int]) -> Read:
    from claimtest.engine.readout import over_logits

    find = row_finder(scored)

    def score(states: Tensor, rows: Rows) -> Tensor:
        own = states.new_tensor(pairs[find(rows)]).long()

        def odds(logits: Tensor, part: slice) -> Tensor:
            terms = logits.log_softmax(dim=-1).gather(1, own[part].clip(0)).where(own[part] >= 0, 0)
            return terms[:, 0] - terms[:, 1]

        found = states.new_empty(states.shape[:2])
        for at in range(len(layers)):
            found[:, at] = over_logits(model.network, states[:, at], odds)
        return found

    return Read(layers, scored, reduce=score)


def _terms(
    model: Model, sequences: list[list[int]], scored: list[range], pairs: Indices, layers: list[int]
) -> Array:
    return model.capture(sequences, _read(model, scored, pairs, layers))
