"""A loaded model: its sites, its read-out, and what has been learnt about running it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from claimtest.errors import ModelError, unknown
from claimtest.models.anatomy import Joint, dissect
from claimtest.models.hooks import Watcher, first_input, on_input, on_output, standing_in
from claimtest.models.precision import HALF, forbid_shortcuts, in_float32
from claimtest.spec.evidence import LAYOUTS, Layout
from claimtest.spec.layers import Site

_SITES = {
    "block": "",
    "heads": "no attention heads",
    "attention": "no attention and MLP whose outputs add up to the block's step",
    "mlp": "no MLP and attention whose outputs add up to the block's step",
}


class Network:
    """A stock transformers causal LM, with its blocks, sites, final norm and head found."""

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
        self.blocks, self.final_norm = self.anatomy.blocks, self.anatomy.final_norm
        self.mode: Layout = "tree"
        """The fastest layout that has not disagreed with the model's own forward."""
        self.checked: dict[object, list[tuple[int, ...]]] = {}
        """For each kind of check, how far it has gone in the present layout."""
        self.budget = 8192 if self.device.type == "cuda" else 1024
        """Tokens in one forward pass."""
        self.cramped = False
        """Whether the budget was lowered for want of memory."""
        self._on_fall_back = on_fall_back

    def fall_back(self) -> None:
        """Take the next slower layout from now on."""
        self.mode = LAYOUTS[LAYOUTS.index(self.mode) + 1]
        self.checked.clear()
        if self._on_fall_back is not None:
            self._on_fall_back(self.mode)

    def has_checked(self, kind: object, reach: tuple[int, ...]) -> bool:
        """Whether a check of this kind has passed that went at least as far in every way."""
        earlier = self.checked.get((self.mode, kind), [])
        return any(all(a >= b for a, b in zip(old, reach, strict=True)) for old in earlier)

    def mark_checked(self, kind: object, reach: tuple[int, ...]) -> None:
        self.checked.setdefault((self.mode, kind), []).append(reach)

    def joint(self, block: int, site: Site) -> Joint:
        if not 0 <= block < len(self.blocks):
            raise ModelError(f"block {block} is outside 0..{len(self.blocks) - 1}")
        if site not in _SITES:
            raise ModelError(unknown("site", site, _SITES))
        if site not in (joints := self.anatomy.joints[block]):
            raise ModelError(
                f'{type(self.module).__name__} has no "{site}" in block {block}: claimtest found '
                f'{_SITES[site]} there. The site "block" works on every model.'
            )
        return joints[site]

    def watching(self, block: int, site: Site, watch: Watcher) -> AbstractContextManager[object]:
        """Show `watch` the states at a site, and let it replace them."""
        joint = self.joint(block, site)

        def scaled(output: Tensor) -> Tensor | None:
            changed = watch(output * joint.scale)
            return None if changed is None else changed / joint.scale

        if site == "heads":
            return on_input(joint.module, watch)
        return on_output(joint.module, watch if joint.scale == 1 else scaled)

    @contextmanager
    def bypassing(self, count: int, outputs: Mapping[int, Tensor]) -> Iterator[None]:
        """Skip the first `count` blocks. Each returns its entry in `outputs`, or else its input."""

        def skip(block: int) -> AbstractContextManager[None]:
            def forward(*args: Any, **kwargs: Any) -> Any:
                hidden, extras = outputs.get(block, first_input(args, kwargs)), self.anatomy.extras
                return hidden if extras is None else (hidden, *extras)

            return standing_in(self.blocks[block], forward)

        with ExitStack() as stack:
            for block in range(count):
                stack.enter_context(skip(block))
            yield

    def forward(self, **inputs: Any) -> Tensor:
        """The model's own logits: (prompts, tokens, vocabulary)."""
        tensors = {name: torch.as_tensor(each, device=self.device) for name, each in inputs.items()}
        with self._exactly():
            return self.module(**tensors, use_cache=False).logits

    def _exactly(self) -> AbstractContextManager[object]:
        # A notebook can change either setting between two passes.
        forbid_shortcuts()
        return torch.autocast("cuda" if self.device.type == "cuda" else "cpu", enabled=False)

    def logits(self, states: Tensor, tokens: Sequence[int] | Tensor | None = None) -> Tensor:
        """Read block outputs (rows, width) out as the model would: (rows, vocabulary or tokens).

        The model's own forward runs with every block bypassed, so its norm, scale and cap apply.
        """
        depth = len(self.blocks)
        ids = torch.zeros((len(states), 1), dtype=torch.long, device=self.device)
        with ExitStack() as stack:
            stack.enter_context(self.bypassing(depth, {depth - 1: states[:, None].to(self.dtype)}))
            if tokens is not None:
                weight = self.head.weight[tokens]
                bias = None if self.head.bias is None else self.head.bias[tokens]
                stack.enter_context(
                    standing_in(
                        self.head, lambda x: nn.functional.linear(x.to(weight), weight, bias)
                    )
                )
            return self.forward(input_ids=ids, attention_mask=torch.ones_like(ids))[:, 0]
