"""One forward pass in each library, with no head and no block after the last one read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM

from claimtest.models.kernels import speed_up


@dataclass(frozen=True)
class Call:
    ids: Tensor
    layers: Sequence[int]
    """The blocks whose outputs are read, in rising order."""
    pick: Callable[[Tensor], Tensor]
    """Takes the wanted rows from a block's output, so that the rest can be freed."""
    inputs: Mapping[str, Any] = field(default_factory=dict)
    start: int = 0
    residual: Tensor | None = None
    """The input of block `start`, if that is not the first."""
    on_heads: Callable[[Tensor], Tensor] | None = None
    """An edit of the heads' outputs in block `start`: (batch, tokens, heads * head width)."""


class Library(Protocol):
    device: str
    depth: int

    def read(self, call: Call) -> list[Tensor]: ...

    def final_norm(self, states: Tensor) -> Tensor: ...


def load(folder: Path, device: str, *, products: bool = False) -> Any:
    """With `products`, its matrices are multiplied as claimtest's are."""
    config = AutoConfig.from_pretrained(folder)
    if getattr(config, "activation_function", None) == "gelu_new":
        # The same function in one kernel. claimtest makes this swap, so the peers get it too.
        config.activation_function = "gelu_pytorch_tanh"
    module = AutoModelForCausalLM.from_pretrained(folder, config=config, dtype="float32")
    if products:
        speed_up(module)
    return module.to(device).requires_grad_(False)


class TransformerLens:
    """Its `start_at_layer` still runs the earlier blocks, and its attention is always eager."""

    def __init__(self, folder: Path, device: str) -> None:
        from transformer_lens.model_bridge import TransformerBridge

        self.device = device
        self.bridge = TransformerBridge.boot_transformers(
            str(folder), hf_model=load(folder, device), device=device
        )
        self.depth = len(self.bridge.blocks)

    def read(self, call: Call) -> list[Tensor]:
        found: list[Tensor] = []

        def keep(states: Tensor, hook: object) -> None:
            found.append(call.pick(states))

        def edit(heads: Tensor, hook: object) -> Tensor:
            return call.on_heads(heads.flatten(2)).view(heads.shape)

        hooks = [(f"blocks.{layer}.hook_out", keep) for layer in call.layers]
        if call.on_heads:
            hooks.append((f"blocks.{call.start}.attn.hook_z", edit))
        self.bridge.run_with_hooks(
            call.residual if call.start else call.ids,
            fwd_hooks=hooks,
            return_type=None,
            start_at_layer=call.start or None,
            stop_at_layer=call.layers[-1] + 1,
            **{"use_cache": False, **call.inputs},
        )
        return found

    def final_norm(self, states: Tensor) -> Tensor:
        return self.bridge.ln_final(states)


class NNsight:
    """Wraps the model without its head. It knows the module names of GPT-2 and of Llama."""

    def __init__(self, folder: Path, device: str, *, products: bool = False) -> None:
        import nnsight

        trunk = load(folder, device, products=products).base_model
        self.device, self.depth = device, trunk.config.num_hidden_layers
        self.model = model = nnsight.NNsight(trunk)
        if trunk.config.model_type == "gpt2":
            self.blocks, self.final_norm = list(model.h), trunk.ln_f
            self.projections = [block.attn.c_proj for block in self.blocks]
        else:
            self.blocks, self.final_norm = list(model.layers), trunk.norm
            self.projections = [block.self_attn.o_proj for block in self.blocks]

    def read(self, call: Call) -> list[Tensor]:
        found: list[Tensor] = []
        with self.model.trace(call.ids, **{"use_cache": False, **call.inputs}) as tracer:
            for block in self.blocks[: call.start]:
                block.skip(call.residual)
            if call.on_heads:
                projection = self.projections[call.start]
                projection.input = call.on_heads(projection.input)
            for layer in call.layers:
                found.append(call.pick(self.blocks[layer].output))
            tracer.stop()
        return found


LIBRARIES: dict[str, Callable[[Path, str], Library]] = {
    "transformer-lens": TransformerLens,
    "nnsight": NNsight,
    "nnsight products": partial(NNsight, products=True),
}
"""Each name starts with that of its distribution."""


def token_ids(prompts: Sequence[Sequence[int]], device: str) -> Tensor:
    """Padded on the right, where causal attention needs no mask to hide the pads."""
    rows = [torch.tensor(prompt) for prompt in prompts]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)
