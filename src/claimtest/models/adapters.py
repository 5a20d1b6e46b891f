"""A model with a PEFT adapter, as a plain model that computes what PEFT itself does."""

import warnings
from pathlib import Path
from typing import Any

import torch
from torch import nn

from claimtest.errors import ModelError
from claimtest.models.precision import HALF, agree, forbid_shortcuts

NAME = "default"


@torch.no_grad()
def adapted(module: Any, adapter: Path) -> Any:
    tuned = _load(module, adapter).eval()
    forbid_shortcuts()
    rows = len(module.get_input_embeddings().weight)
    ids = torch.arange(rows // 3, rows // 3 + 6, device=module.device)[None] % rows
    expected = tuned(input_ids=ids, use_cache=False).logits
    # In half precision a small change is lost when it is added to a weight, so it stays apart.
    if any(weight.dtype in HALF for weight in module.parameters()):
        module = tuned.get_base_model()
        if hasattr(module.get_output_embeddings(), "base_layer"):
            raise ModelError(f"{adapter} changes the output matrix, which needs --dtype=float32")
    else:
        _untie(module)
        module = tuned.merge_and_unload()
    if not agree(module(input_ids=ids, use_cache=False).logits, expected):
        raise ModelError(f"{adapter} cannot be merged: the result differs from PEFT's own output")
    return module


def _load(module: Any, adapter: Path) -> Any:
    if not (adapter / "adapter_model.safetensors").is_file():
        raise ModelError(f"{adapter} has no adapter_model.safetensors")
    try:
        from peft import PeftModel
    except ImportError:
        raise ModelError("an adapter needs the peft package: pip install peft") from None
    with warnings.catch_warnings(action="ignore"):
        tuned = PeftModel.from_pretrained(module, adapter)
        # Only this second way of loading says which weights found no place.
        report = tuned.load_adapter(adapter, NAME)
    if getattr(tuned.peft_config[NAME], "alora_invocation_tokens", None):
        raise ModelError(f"{adapter} acts only after certain tokens, so it cannot be merged")
    if strays := report.unexpected_keys or report.missing_keys:
        what = "have no place in the model" if report.unexpected_keys else "are missing"
        raise ModelError(
            f"{adapter} does not fit this checkpoint: {len(strays)} of its weights {what}, such "
            f"as {min(strays)}. Name the checkpoint that it was trained on."
        )
    return tuned


def _untie(module: Any) -> None:
    """Merging into the embedding or the head would otherwise change both."""
    layers = module.get_input_embeddings(), module.get_output_embeddings()
    embedding, head = (getattr(layer, "base_layer", layer) for layer in layers)
    if embedding.weight is head.weight and any(hasattr(each, "base_layer") for each in layers):
        head.weight = nn.Parameter(head.weight.clone())
