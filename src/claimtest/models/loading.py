"""Turn a folder or an architecture into a `Network`, or say why that cannot be done."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import torch
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer, PreTrainedConfig
from transformers.utils import logging

from claimtest.errors import ClaimtestError, ModelError
from claimtest.models.adapters import adapted
from claimtest.models.hooks import setting
from claimtest.models.kinds import maker
from claimtest.models.safety import vet_files, vet_settings

HEADROOM = 1.1  # Weights, and a tenth again for one pack's activations.


@contextmanager
def explaining(what: str) -> Iterator[None]:
    """Report whatever transformers raises about a checkpoint as one short error."""
    logging.disable_progress_bar()
    try:
        yield
    except ClaimtestError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:400]
        raise ModelError(f"cannot load {what}: {cause}") from error


def load_config(origin: Path | Mapping[str, Any], *, trust_remote_code: bool) -> Any:
    if not isinstance(origin, Path):
        vet_settings(origin, trusted=trust_remote_code)
        return AutoConfig.for_model(**origin)
    if not (origin / "config.json").is_file():
        raise ModelError(f"{origin} has no config.json, so it is not a transformers checkpoint")
    vet_settings(PreTrainedConfig.get_config_dict(origin)[0], trusted=trust_remote_code)
    config = AutoConfig.from_pretrained(origin, trust_remote_code=trust_remote_code)
    if config.is_encoder_decoder:
        raise ModelError(
            f"{config.model_type} is an encoder-decoder; claimtest needs a causal or a masked "
            "language model"
        )
    return config


def load_tokenizer(folder: Path, *, trust_remote_code: bool) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
    # Given no files, transformers builds an empty tokenizer and raises nothing.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ModelError(f"{folder} has no tokenizer; save one there with save_pretrained")
    return tokenizer


def load_weights(kind: Any, folder: Path, adapter: Path | None, **options: Any) -> Any:
    """`kind` is the class of transformers that builds the model."""
    if not options["trust_remote_code"]:
        vet_files(folder, adapter)
    # Every BERT checkpoint has a pooler to spare, which transformers would report at length.
    with setting(
        logging.get_logger("transformers.modeling_utils"), "disabled", kind is AutoModelForMaskedLM
    ):
        module, report = kind.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, **options
        )
    if missing := sorted(report["missing_keys"]):
        raise ModelError(
            f"the checkpoint lacks {len(missing)} of the model's weights, such as {missing[0]}; "
            "they would be filled at random"
        )
    return module if adapter is None else adapted(module, adapter)


def without_weights(config: Any, **options: Any) -> Any:
    with torch.device("meta"):
        return maker(config).from_config(config, **options)


def bytes_needed(config: Any, **options: Any) -> int:
    weights = without_weights(config, **options).parameters()
    return int(HEADROOM * sum(weight.nbytes for weight in weights))


def bytes_free(device: str) -> int:
    if device.startswith("cuda"):
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info(device)[0]
    free: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # A container's limit, which the system's figure ignores.
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return free
