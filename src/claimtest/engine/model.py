"""The handle that measures hold. It loads nothing, torch included, until a result is missing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    ParamSpec,
    Protocol,
    Self,
    TypeVar,
    runtime_checkable,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray

from claimtest.code_digests import source_digest
from claimtest.data.source import Request
from claimtest.data.table import Chat, Table
from claimtest.data.tables import as_table
from claimtest.digests import digest
from claimtest.engine.notation import numbered, numbered_edits, require_tokens
from claimtest.engine.requests import Intervention, Read, Rows
from claimtest.errors import ClaimtestError, DataError, Undecidable, unknown
from claimtest.models import cloze
from claimtest.models import tokens as tokenizing
from claimtest.models.offline_tokenizer import offline_tokenizer, words_of
from claimtest.models.runtime import Runtime
from claimtest.models.sites.base import SITES
from claimtest.models.weights import Shape, Weights
from claimtest.spec.card import Card
from claimtest.spec.fields import RunScale, fixed
from claimtest.spec.layers import Layers, Site, resolve_layers
from claimtest.spec.tokens import Indices, Tokens

if TYPE_CHECKING:
    from torch import Tensor

    from claimtest.models.network import Network

P = ParamSpec("P")
T = TypeVar("T")


@runtime_checkable
class Readable(Protocol):
    def read(self, model: Model, data: Table) -> NDArray[Any]: ...


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    card: Card
    runtime: Runtime
    untrained_seed: int | None = None
    """If set, the card's architecture stands in for it, with fresh weights from this seed."""
    words: tuple[str, ...] = ()
    """What a random model's tokenizer has whole tokens for."""
    corpus: Table | None = None
    """What a card with `training` is trained on."""

    def untrained(self, seed: int) -> Self:
        return replace(self, untrained_seed=seed)

    def reading(self, table: Table) -> Self:
        """This model, ready for `table`: a random model gets a tokenizer that knows its words,
        and one that must be trained takes the first table that it reads as its corpus."""
        if self.card.training and self.corpus is None:
            return replace(self, corpus=table)
        return replace(self, words=words_of(table)) if self.card.random else self

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.name, self.card, self.runtime, self.untrained_seed, self.corpus)

    @cached_property
    def shape(self) -> Shape:
        return Shape(**self.remember(_describe))

    @property
    def network(self) -> Network:
        """The loaded model. Other claims use it too, so copy it before any training."""
        return self.runtime.network(self.weights.digest, self._load)

    def _load(self) -> Network:
        from claimtest.engine.admission import admit, recall_checks
        from claimtest.engine.tree.kept_passes import forget
        from claimtest.models.loading import explaining

        network, runtime, key = self.weights.load(), self.runtime, self.weights.digest
        network.evict = lambda: forget() | runtime.drop_all_but(key)
        network.scratch = runtime.store.folder
        recall_checks(network, runtime.store, digest(key, runtime.fingerprint))
        with explaining(self.name):
            return admit(network)

    @cached_property
    def tokenizer(self) -> Any:
        if self.card.random:
            words, size, bos = self.words, self.shape.vocabulary, self.card.bos
            masked = self.shape.masked
            return self.runtime.once(
                (words[:size], size, bos, masked),
                lambda: offline_tokenizer(words, size, bos=bos, masked=masked),
            )
        return self.weights.tokenizer()

    def layers(self, layers: Layers) -> list[int]:
        return resolve_layers(layers, self.shape.depth, self.card.windows)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a stored result can depend on."""
        return digest(self.weights.digest, self.words, self.runtime.fingerprint)

    def content(self) -> object:
        return self.fingerprint

    def remember(
        self, compute: Callable[Concatenate[Self, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`compute(self, ...)`, through the store.

        The key holds this model, the arguments and the code of `compute`, which must therefore
        be a module's own function: what a closure holds would not be in the key. The card's
        windows are not in it either, so pass layers as numbers.
        """
        if (key := self._key(compute, args, kwargs)) is None:
            return compute(self, *args, **kwargs)
        return self.runtime.store.remember(key, lambda: compute(self, *args, **kwargs))

    def remember_each(
        self, compute: Callable[..., NDArray[Any]], items: Sequence[Any], *args: Any
    ) -> NDArray[Any]:
        """As `remember`, for a `compute(self, items, ...)` that has a row for each item.

        It is given only the items that the store lacks.
        """
        if (key := self._key(compute, args)) is None or not len(items):
            return compute(self, items, *args)
        return self.runtime.store.remember_each(
            key, [*map(digest, items)], lambda new: compute(self, [items[at] for at in new], *args)
        )

    def _key(self, compute: Callable[..., Any], *arguments: object) -> str | None:
        if compute.__closure__:
            raise TypeError(f"{compute.__qualname__} is a closure; pass its values as arguments")
        source = source_digest(compute)
        return source and digest(source, self, *arguments)

    def require_causal(self, what: str) -> None:
        if self.shape.masked:
            raise Undecidable(
                f"{what} needs a model that predicts the next token, and {self.name} is a masked "
                "language model."
            )

    def encode(self, table: Table, *, any_length: bool = False) -> list[list[int]]:
        encode = cloze.encode_prompts if self.shape.masked else tokenizing.encode_prompts
        return encode(self.tokenizer, as_table(table), None if any_length else self.shape.context)

    def last_positions(self, prompts: Sequence[Tokens]) -> list[int]:
        """Where it answers each prompt: at the last token, or for a masked model at the mask."""
        if self.shape.masked:
            return cloze.last_positions(self.tokenizer, prompts)
        return [len(prompt) - 1 for prompt in prompts]

    def answers(self, table: Table, column: str) -> list[list[int]]:
        """Every token of each row's answer."""
        words = tokenizing.single_answers(table, column)
        return [ids for (ids,) in self._answers(table, column, words)]

    def answer_lists(self, table: Table, column: str) -> list[list[list[int]]]:
        """The same for each answer of each row's list."""
        words = [tokenizing.answers_as_joined(table, own) for own in table.lists(column)]
        answers = self._answers(table, column, words)
        tokenizing.require_distinct(table, column, words, answers)
        return answers

    def _answers(
        self, table: Table, column: str, words: list[list[str]], always_spaced: bool = False
    ) -> list[list[list[int]]]:
        given = self.tokenizer, table, column, words, self.shape.context
        if self.shape.masked:
            return cloze.encode_answers(*given)
        return tokenizing.encode_answers(*given, always_spaced)

    def answer_ids(self, table: Table, column: str) -> Indices:
        """The one token of each row's answer. A longer answer is an error."""
        words = tokenizing.single_answers(table, column)
        answers = [ids for (ids,) in self._answers(table, column, words, always_spaced=True)]
        for origin, word, ids in zip(table.origins, table[column], answers, strict=True):
            if len(ids) != 1:
                pieces = [self.tokenizer.decode([token]) for token in ids]
                raise DataError(
                    f'{origin}: {self.name} splits the {column} " {word}" into {pieces}, and this '
                    "measure needs answers of one token. Use another word."
                )
        return np.array(answers)[:, 0]

    def single_tokens(self, words: Sequence[str], chat: Chat = False) -> list[str]:
        """Those of `words` that this model reads as one token: after a space, or as a reply."""
        return list(words) if self.card.random else self.remember(_single_tokens, words, chat)

    def units(self, site: Site) -> list[int]:
        """How many of a site each block has: its heads or neurons, or else 1 or 0. Stored."""
        if site not in SITES:
            raise ClaimtestError(unknown("site", site, SITES))
        key = "units", self.weights.digest, site
        return self.runtime.once(key, lambda: self.remember(_units, site))

    def states(
        self, prompts: Sequence[Tokens], *, normed_last: bool = False
    ) -> NDArray[np.float32]:
        """Every block's output at each prompt's last token: (prompts, layers, width). Stored.

        With `normed_last` the last one has passed the final norm, as in `hidden_states`.
        """
        states = self.remember_each(_last_token_states, prompts)
        return np.delete(states, -2, axis=1) if normed_last else states[:, :-1]

    def read(self, data: object, place: Readable) -> NDArray[Any]:
        """The states at a `Place`: (rows, layers or heads, width), or (rows, neurons).

        Positions that can name several tokens add an axis after the rows', padded with NaN.
        `data` is a `Table`, a DataFrame, rows or prompts.
        """
        if not isinstance(place, Readable):
            raise ClaimtestError(f"expected a place, as in Place(layers=3); found {place!r:.60}")
        return place.read(self, as_table(data, request(self.card.scale, [self])))

    def head_rows(self, ids: ArrayLike) -> NDArray[np.float32]:
        """Rows of the output matrix: (*ids.shape, width). Stored."""
        distinct, inverse = np.unique(ids, return_inverse=True)
        return self.remember(_head_rows, distinct)[inverse]

    def capture(
        self, prompts: Sequence[Tokens], read: Read, *, keep_from: int | None = None
    ) -> NDArray[Any]:
        """What `read` names: (rows, layers, width), prompt by prompt. Not stored.

        `keep_from` keeps the pass for a while: for the same read, and for edits from that block on.
        """
        from claimtest.engine.executors import capture

        require_tokens(prompts)
        return capture(self.network, prompts, numbered(read, self.layers, len(prompts)), keep_from)

    def intervene(
        self, prompts: Sequence[Tokens], interventions: Sequence[Intervention], read: Read
    ) -> list[NDArray[Any]]:
        """What `read` names under each intervention, case by case. Not stored."""
        from claimtest.engine.executors import intervene

        require_tokens(prompts)
        given = [interventions] if isinstance(interventions, Intervention) else interventions
        made = [numbered_edits(each, self.layers, len(prompts)) for each in given]
        return intervene(self.network, prompts, made, numbered(read, self.layers, len(prompts)))


def request(scale: RunScale, models: Sequence[Model]) -> Request:
    """What a data set needs to know, to pick answer words that suit all of `models`."""

    def single(chat: Chat, words: Sequence[str]) -> list[str]:
        for model in models:
            words = model.single_tokens(words, chat)
        return list(words)

    def ordinary() -> list[int]:
        return reduce(np.intersect1d, (each.remember(_ordinary) for each in models)).tolist()

    return Request(fixed(scale), partial(single, False), partial(single, "if-available"), ordinary)


def _ordinary(model: Model) -> Indices:
    tokenizer = model.tokenizer
    special = [*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder]
    return np.setdiff1d(np.arange(min(len(tokenizer), model.shape.vocabulary)), special)


def _units(model: Model, site: Site) -> list[int]:
    return [own[site].units if site in own else 0 for own in model.network.anatomy.joints]


def _describe(model: Model) -> dict[str, Any]:
    return vars(model.weights.describe())


def _single_tokens(model: Model, words: Sequence[str], chat: Chat) -> list[str]:
    return tokenizing.single_tokens(model.tokenizer, words, chat)


def _last_token_states(model: Model, prompts: Sequence[Tokens]) -> NDArray[np.float32]:
    import torch

    def with_normed(states: Tensor, _rows: Rows) -> Tensor:
        normed = model.network.final_norm(states[:, -1:])
        return torch.cat([states, normed.to(states.device)], dim=1)

    places = [[at] for at in model.last_positions(prompts)]
    return model.capture(prompts, Read(range(model.shape.depth), places, reduce=with_normed))


def _head_rows(model: Model, ids: Indices) -> NDArray[np.float32]:
    return model.network.head.weight[ids].float().cpu().numpy()
