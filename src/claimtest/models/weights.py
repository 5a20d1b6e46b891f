"""Where a card's weights come from: their identity, their shape, and how they are loaded."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimtest.code_digests import source_digest
from claimtest.data.table import Table
from claimtest.digests import digest
from claimtest.errors import ModelError
from claimtest.models.characters import alphabet, character_tokenizer, text_of
from claimtest.models.checkpoints import folder_digest, locate
from claimtest.models.runtime import Runtime
from claimtest.progress import announce
from claimtest.spec.card import Card, Training
from claimtest.spec.evidence import LAYOUTS, Layout
from claimtest.spec.fields import fixed

if TYPE_CHECKING:
    from claimtest.models.network import Network


def slower(name: str, layout: Layout) -> str:
    how = {"padded": "in padded batches", "single": "one prompt at a time"}[layout]
    return f"{name} runs {how}, since a faster layout disagreed with its own forward pass."


@dataclass(frozen=True)
class Shape:
    depth: int
    width: int
    vocabulary: int
    heads: int | None
    context: int | None
    """The most tokens that the model takes, if it has a limit."""
    masked: bool = False
    """Whether it fills in masked tokens, as BERT does, and so sees later tokens too."""


@dataclass(frozen=True, eq=False)
class Weights:
    name: str
    card: Card
    runtime: Runtime
    untrained_seed: int | None
    corpus: Table | None = None

    @property
    def training(self) -> Training | None:
        return self.card.training.get(fixed(self.card.scale))

    @property
    def folder(self) -> Path | None:
        return self._locate(self.card.checkpoint, self.card.revision)

    @property
    def adapter(self) -> Path | None:
        return self._locate(self.card.adapter, None)

    def _locate(self, name: str | None, revision: str | None) -> Path | None:
        if name is None:
            return None
        code = self.runtime.trust_remote_code
        return self.runtime.once((name, revision), lambda: locate(name, revision, with_code=code))

    @property
    def revision(self) -> str | None:
        """The commit that a hub checkpoint resolved to."""
        folder = self.folder
        return folder.name if folder and folder.parent.name == "snapshots" else None

    @cached_property
    def digest(self) -> str:
        card, store = self.card, self.runtime.store
        files = [folder_digest(folder, store) for folder in (self.folder, self.adapter) if folder]
        recipe = card.architecture, card.seed, card.bos, self.training, self.corpus
        return digest(files, recipe, self.untrained_seed)

    def config(self) -> Any:
        from claimtest.models.loading import explaining, load_config

        changes = self.training.architecture if self.training else {}
        origin = self.folder or {**(self.card.architecture or {}), **changes}
        with explaining(self.name):
            return load_config(origin, trust_remote_code=self.runtime.trust_remote_code)

    def describe(self) -> Shape:
        from claimtest.models.kinds import is_masked
        from claimtest.models.loading import without_weights

        whole = self.config()
        config, masked = whole.get_text_config(), is_masked(whole)
        heads = getattr(config, "num_attention_heads", None)
        context = getattr(config, "max_position_embeddings", None)
        # RoBERTa numbers its positions from just after its padding token.
        for name, part in without_weights(whole).named_modules() if masked else ():
            if name.endswith(".position_embeddings") and getattr(part, "padding_idx", None):
                context = part.num_embeddings - part.padding_idx - 1
        sizes = config.num_hidden_layers, config.hidden_size, config.vocab_size
        return Shape(*sizes, heads, context, masked)

    def tokenizer(self) -> Any:
        from claimtest.models.loading import explaining, load_tokenizer

        if self.training:
            return character_tokenizer(alphabet(self._corpus(), self.config().vocab_size))
        folder, trust = self.folder, self.runtime.trust_remote_code
        assert folder is not None
        with explaining(f"the tokenizer of {self.name}"):
            return self.runtime.once(
                ("tokenizer", self.digest), lambda: load_tokenizer(folder, trust_remote_code=trust)
            )

    def _corpus(self) -> Table:
        if self.corpus is None:
            raise ModelError(f"{self.name} is trained on a claim's corpus, and has been given none")
        return self.corpus

    def trained(self) -> dict[str, Any]:
        """What `pretrain` returns for this card and corpus. Stored."""
        from claimtest.models.kernels import speed_up
        from claimtest.models.pretraining import pretrain
        from claimtest.models.random_weights import untrained
        from claimtest.models.resuming import Checkpoint

        runtime, plan, seed, corpus = self.runtime, self.training, self.card.seed, self._corpus()
        assert plan is not None
        ids = alphabet(corpus, self.config().vocab_size)
        train = text_of(corpus, "train", ids, plan.characters)
        held_out = text_of(corpus, "calibration", ids)
        code = source_digest(pretrain), source_digest(untrained), runtime.versions
        key = digest(self.digest, train, held_out, code, runtime.device.partition(":")[0])

        def compute() -> dict[str, Any]:
            announce(f"training {self.name} on {corpus.name}; the store will keep it")
            module = untrained(self.config(), seed, **self.options() | {"dtype": "float32"})
            speed_up(module)
            checkpoint = Checkpoint(runtime.store, digest(key), f"training {self.name}")
            return pretrain(module.to(runtime.device), train, held_out, plan, seed, checkpoint)

        return runtime.store.remember(key, compute)

    def options(self) -> dict[str, Any]:
        """What every transformers constructor is told."""
        return {"dtype": self.runtime.dtype, "trust_remote_code": self.runtime.trust_remote_code}

    def bytes_needed(self) -> int:
        from claimtest.models.loading import bytes_needed, explaining

        with explaining(self.name):
            return bytes_needed(self.config(), **self.options())

    @property
    def layout(self) -> Layout:
        """The slowest layout that these weights have needed. Stored, as the results are."""
        return self.runtime.store.read(self._layout_key) or "tree"

    @property
    def _layout_key(self) -> str:
        return digest("layout", self.digest, self.runtime.fingerprint)

    def _fell_back(self, layout: Layout) -> None:
        self.runtime.once((self.name, layout), lambda: announce(slower(self.name, layout)))
        self.runtime.store.write(self._layout_key, max(layout, self.layout, key=LAYOUTS.index))

    def load(self) -> Network:
        from claimtest.models.kernels import speed_up
        from claimtest.models.kinds import maker
        from claimtest.models.loading import explaining, load_weights
        from claimtest.models.network import Network
        from claimtest.models.pretraining import fill
        from claimtest.models.random_weights import roughened, untrained

        folder, seed, options = self.folder, self.untrained_seed, self.options()
        stored = folder is not None and seed is None
        learned = self.trained()["weights"] if self.training and seed is None else None
        device = self.runtime.make_room(self.name, self.bytes_needed(), divisible=stored)
        with explaining(self.name):
            if seed is not None:
                module = untrained(self.config(), seed, **options).to(device)
            elif learned is not None:
                module = fill(untrained(self.config(), 0, **options), learned).to(device)
            elif folder is None:
                module = roughened(self.config(), self.card.seed, **options).to(device)
            else:
                kind = maker(self.config())
                module = load_weights(kind, folder, self.adapter, device_map=device, **options)
            speed_up(module)
            return Network(module, self._fell_back)
