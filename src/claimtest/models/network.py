"""A loaded model: its sites, its read-out, and what has been learnt about running it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from claimtest.errors import ModelError, unknown
from claimtest.models.anatomy import dissect, uncached
from claimtest.models.head_inputs import EAGER, TREE
from claimtest.models.hooks import (
    Watcher,
    first_input,
    on_input,
    on_output,
    setting,
    standing_in,
    with_extras,
)
from claimtest.models.kernels import linear
from claimtest.models.kinds import is_masked
from claimtest.models.precision import HALF, SHORT, agree, forbid_shortcuts, in_float32
from claimtest.models.sites.base import SITES, Joint
from claimtest.models.sites.heads import INPUTS
from claimtest.spec.evidence import Layout
from claimtest.spec.layers import Site

_INSIDE_ATTENTION = {*INPUTS, "pattern"}
_OUTSIDE_TOKENWISE = {"block", "embedding", "attention", "mlp", "heads", *INPUTS}
COLUMNS = 1024

Columns = Sequence[int] | Tensor | slice


class Network:
    """A stock transformers language model, with its blocks, sites, final norm and head found."""

    def __init__(self, module: Any, on_fall_back: Callable[[Layout], None] | None = None) -> None:
        forbid_shortcuts()
        self.module = module.eval().requires_grad_(False)
        self.config = module.config.get_text_config()
        self.head: nn.Linear = module.get_output_embeddings()
        embedding = module.get_input_embeddings().weight
        self.device: torch.device = embedding.device
        self.dtype: torch.dtype = embedding.dtype
        self.half = any(weight.dtype in HALF for weight in module.parameters())
        """Whether any weight is of half precision. Some models keep their embedding wider."""
        self.sample = [(len(embedding) // 3 + step) % len(embedding) for step in range(6)]
        """A short prompt to check on. Special tokens lie at the ends of a vocabulary."""
        with in_float32(self.half), self._exactly():
            ids = torch.tensor([self.sample], device=self.device)
            self.anatomy, self.sample_logits = dissect(module, ids)
        self.blocks = [block.module for block in self.anatomy.blocks]
        self.final_norm = self.anatomy.final_norm
        self.watched: list[tuple[int, Site]] = []
        """The sites that have a watcher now."""
        self.masked = is_masked(module.config)
        self.mode: Layout = "padded" if self.masked else "tree"
        """The fastest layout that has not disagreed with the model's own forward."""
        self.generates = True
        """Whether its own `generate` has not disagreed with its forward."""
        self.checked: dict[str, list[tuple[int, ...]]] = {}
        """For each kind of check, how far it has gone."""
        self.on_checked: Callable[[Any], object] = lambda _: None
        self.budget = 8192 if self.device.type == "cuda" else 1024
        """Tokens in one forward pass."""
        self.evict: Callable[[], bool] = lambda: False
        """Frees what is kept for later work, and says whether there was any."""
        self.scratch: Path | None = None
        """A folder for what is kept and does not fit in memory."""
        self.cramped = False
        """Whether the budget was lowered for want of memory."""
        self._on_fall_back = on_fall_back

    def fall_back(self, slower: Layout) -> None:
        """Take a slower layout from now on."""
        self.mode = slower
        if self._on_fall_back is not None:
            self._on_fall_back(self.mode)

    def has_checked(self, kind: str, reach: tuple[int, ...]) -> bool:
        """Whether a check of this kind has passed that went at least as far in every way."""
        earlier = self.checked.get(kind, [])
        return any(all(a >= b for a, b in zip(old, reach, strict=True)) for old in earlier)

    def mark_checked(self, kind: str, reach: tuple[int, ...]) -> None:
        self.checked.setdefault(kind, []).append(reach)
        self.on_checked(self.checked)

    def condition(self) -> int | None:
        """Changes if the weights do. None while a hook could make two passes differ."""
        modules = [*self.module.modules()]
        if any(m._forward_hooks or m._forward_pre_hooks or "forward" in vars(m) for m in modules):
            return None
        weights = (own for each in modules for own in each._parameters.values() if own is not None)
        return hash(tuple((w.data_ptr(), w.is_inference() or w._version) for w in weights))

    def sparable(self, block: int) -> list[nn.Module]:
        """The block's tokenwise parts, unless a watcher inside one needs all of its rows."""
        sites = {site for own, site in self.watched if own == block}
        return self.anatomy.tokenwise(block) if sites <= _OUTSIDE_TOKENWISE else []

    def joint(self, block: int, site: Site) -> Joint:
        if not 0 <= block < len(self.blocks):
            raise ModelError(f"block {block} is outside 0..{len(self.blocks) - 1}")
        if site not in SITES:
            raise ModelError(unknown("site", site, SITES))
        if site not in (joints := self.anatomy.joints[block]):
            raise ModelError(
                f'{type(self.module).__name__} has no "{site}" in block {block}: claimtest found '
                f'{SITES[site].lacking} there. The site "block" works on every model.'
            )
        if site in INPUTS and not self._opens_head_inputs:
            raise ModelError(
                f"claimtest cannot reach the queries, keys and values of "
                f"{type(self.module).__name__}. Its heads' outputs can be read and edited."
            )
        return joints[site]

    @cached_property
    def _opens_head_inputs(self) -> bool:
        """Whether each is met on a short prompt, and the logits stay as they were."""
        joints, met = [own["query"] for own in self.anatomy.joints if "query" in own], set()
        with ExitStack() as stack, torch.no_grad(), in_float32(self.half):
            stack.enter_context(setting(self.config, "_attn_implementation", EAGER))
            for index, joint in enumerate(joints):
                stack.enter_context(joint.watching(lambda _, index=index: met.add(index)))  # type: ignore[misc]
            try:
                logits = self.forward(input_ids=[self.sample])[0]
            except (TypeError, RuntimeError):  # Its rotary embedding is of another kind.
                return False
            return len(met) == len(joints) and agree(logits, self.sample_logits)

    @contextmanager
    def watching(self, block: int, site: Site, watch: Watcher) -> Iterator[None]:
        """Show `watch` the states at a site, and let it replace them."""
        with self.joint(block, site).watching(watch):
            self.watched.append((block, site))
            try:
                yield
            finally:
                self.watched.remove((block, site))

    @contextmanager
    def bypassing(self, count: int, outputs: Mapping[int, Tensor]) -> Iterator[None]:
        """Skip the first `count` blocks. Each returns its entry in `outputs`, or else its input."""

        def skip(block: int) -> AbstractContextManager[None]:
            def forward(*args: Any, **kwargs: Any) -> Any:
                hidden = outputs.get(block, first_input(args, kwargs))
                return with_extras(hidden, self.anatomy.extras)

            return standing_in(self.blocks[block], forward)

        with ExitStack() as stack:
            for block in range(count):
                stack.enter_context(skip(block))
            yield

    def forward(self, **inputs: Any) -> Tensor:
        """The model's own logits: (prompts, tokens, vocabulary)."""
        tensors = {name: torch.as_tensor(each, device=self.device) for name, each in inputs.items()}
        with self.running():
            return self.module(**tensors, **uncached(self.module)).logits

    @contextmanager
    def running(self) -> Iterator[None]:
        """Full precision, and an attention that the present watchers can see into."""
        kind = self.config._attn_implementation
        if any(site in _INSIDE_ATTENTION for _, site in self.watched) and kind != TREE:
            kind = EAGER
        with self._exactly(), setting(self.config, "_attn_implementation", kind):
            yield

    def _exactly(self) -> AbstractContextManager[object]:
        # A notebook can change either setting between two passes.
        forbid_shortcuts()
        return torch.autocast("cuda" if self.device.type == "cuda" else "cpu", enabled=False)

    def logit_slices(self, states: Tensor) -> Iterator[tuple[int, Tensor]]:
        """`logits`, some columns at a time, each with the first column's number.

        On a CPU a narrow product stays in the cache, and is half as fast again as a whole one.
        """
        if self.device.type == "cpu" and self._slices_add_up:
            return self._slices(states)
        return iter([(0, self.logits(states))])

    @cached_property
    def _slices_add_up(self) -> bool:
        """They do not where a model drops or masks some of the head's columns."""
        state = torch.linspace(-1, 2, self.config.hidden_size, device=self.device)[None]
        joined = torch.cat([part for _, part in self._slices(state)], dim=1)
        return agree(joined.float(), self.logits(state).float(), 0.02 if self.half else SHORT)

    def _slices(self, states: Tensor) -> Iterator[tuple[int, Tensor]]:
        count, size = len(self.head.weight), 8 * COLUMNS
        if not self._head_comes_last:
            for start in range(0, count, size):
                yield start, self.logits(states, slice(start, start + size))
            return
        entering = self._head_input(states)
        for start in range(0, count, COLUMNS):
            with self._exactly():
                found = self._part_of_head(slice(start, start + COLUMNS))(entering)
            yield start, found

    def _head_input(self, states: Tensor) -> Tensor:
        found: list[Tensor] = []
        with on_input(self.head, found.append):
            self.logits(states, [0])
        return found[0][:, 0]

    @cached_property
    def _head_comes_last(self) -> bool:
        """Whether nothing scales or caps what the head gives, however large that is."""
        states = torch.ones((1, self.config.hidden_size), device=self.device)
        large = torch.tensor(
            [[[-999.0, 0.5, 999.0]]], device=self.head.weight.device, dtype=self.dtype
        )
        with on_output(self.head, lambda _: large):
            return torch.equal(self.logits(states, [0]).float().cpu(), large[0].float().cpu())

    def _part_of_head(self, tokens: Columns) -> Callable[[Tensor], Tensor]:
        weight = self.head.weight[tokens]
        bias = None if self.head.bias is None else self.head.bias[tokens]
        return lambda x: linear(x.to(weight), weight, bias)

    def logits(self, states: Tensor, tokens: Columns | None = None) -> Tensor:
        """Read block outputs (rows, width) out as the model would: (rows, vocabulary or tokens).

        The model's own forward runs with every block bypassed, so its norm, scale and cap apply.
        """
        depth = len(self.blocks)
        ids = torch.zeros((len(states), 1), dtype=torch.long, device=self.device)
        with ExitStack() as stack:
            stack.enter_context(self.bypassing(depth, {depth - 1: states[:, None].to(self.dtype)}))
            if tokens is not None:
                stack.enter_context(standing_in(self.head, self._part_of_head(tokens)))
            return self.forward(input_ids=ids, attention_mask=torch.ones_like(ids))[:, 0]
