"""Refuse a configuration or checkpoint that would make transformers or PEFT run other code.

`trust_remote_code=False` covers only `auto_map`. A configuration can also name kernels, which are
fetched from the hub, or send the loader to a pickle.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from claimtest.errors import ModelError

MAX_BLOCKS = 1000

_HARMLESS: dict[str, tuple[object, ...]] = {
    "attn_implementation": ("eager", "sdpa"),
    "experts_implementation": ("eager", "batched_mm", "grouped_mm"),
    "quantization_config": (),
    "transformers_weights": (),
    "trust_remote_code": (),
    # An adapter's settings. Megatron's name a module to import; other types load further files.
    "megatron_config": (),
    "peft_type": ("LORA", "ADALORA", "LOHA", "LOKR", "IA3"),
}
_BLOCKS = re.compile(r"n(um)?_(hidden_)?layers?")
_SHARD = re.compile(r"[^/\\]+\.safetensors")


def vet_settings(settings: Mapping[str, Any], *, trusted: bool) -> None:
    for key, value in _entries(settings):
        if _BLOCKS.fullmatch(key) and isinstance(value, int) and value > MAX_BLOCKS:
            raise ModelError(f"{key} is {value:,}, over the limit of {MAX_BLOCKS:,} blocks")
        if not trusted and key in _HARMLESS and value not in (None, False, *_HARMLESS[key]):
            _refuse(f'"{key}: {value!s:.60}" in a model\'s configuration')


def vet_files(folder: Path, adapter: Path | None) -> None:
    if (folder / "adapter_config.json").exists():
        _refuse(f"an adapter inside the checkpoint {folder}")
    for index in folder.glob("model.safetensors.index.json"):
        for shard in json.loads(index.read_bytes())["weight_map"].values():
            if not _SHARD.fullmatch(shard):
                _refuse(f'"{shard}" in {index}')
    if adapter is not None:
        vet_settings(json.loads((adapter / "adapter_config.json").read_bytes()), trusted=False)


def _entries(value: object) -> Iterator[tuple[str, object]]:
    """Every key at any depth: a model's parts have configurations of their own."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield str(key), item
            yield from _entries(item)
    elif isinstance(value, list):
        for item in value:
            yield from _entries(item)


def _refuse(what: str) -> NoReturn:
    raise ModelError(
        f"{what} can load code or a pickle. Remove it, or pass --trust-remote-code if you trust it."
    )
