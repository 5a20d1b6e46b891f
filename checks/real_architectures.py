"""Run claims through the qwen, llama and gemma cards, on random weights of the real size.

    python checks/real_architectures.py

It needs no download, 12 GB of memory and 6 GB of disk.
"""

import gc
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, PreTrainedTokenizerFast

from claimtest.data.source import SETS, Request
from claimtest.models.random_weights import untrained
from claimtest.models.runtime import Runtime
from claimtest.report.files import read_evidence
from claimtest.run.workspace import SHIPPED, Workspace
from claimtest.spec.evidence import Row
from claimtest.spec.layers import resolve_layers

CLAIMS = ["claims/trajectory/chord-alignment.yaml", "claims/trajectory/dominance-axis.yaml"]
SIZES = (
    *("num_hidden_layers", "hidden_size", "intermediate_size"),
    *("num_attention_heads", "num_key_value_heads", "vocab_size"),
)
LLAMA_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 5e5,
    "factor": 32.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 8192,
}
# Card: model type, sizes, other settings, and the checkpoint's count of parameters.
ARCHITECTURES = {
    "qwen": (
        "qwen2",
        (28, 1536, 8960, 12, 2, 151936),
        {"rope_parameters": {"rope_type": "default", "rope_theta": 1e6}},
        1_543_714_304,
    ),
    "llama": (
        "llama",
        (16, 2048, 8192, 32, 8, 128256),
        {"rope_parameters": LLAMA_ROPE, "max_position_embeddings": 131072, "rms_norm_eps": 1e-5},
        1_235_814_400,
    ),
    "gemma": (
        "gemma2",
        (26, 2304, 9216, 8, 4, 256000),
        {"head_dim": 256, "query_pre_attn_scalar": 256, "sliding_window": 4096},
        2_614_341_888,
    ),
}


def save_random(config, texts, folder: Path) -> int:
    """A checkpoint with a tokenizer that knows the words of `texts`. Returns its parameters."""
    module = untrained(config, 0, dtype="bfloat16")
    module.save_pretrained(folder)
    # It needs real merges, since transformers rebuilds a Qwen folder's tokenizer from them.
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator(texts, min_frequency=1, show_progress=False)
    PreTrainedTokenizerFast(tokenizer_object=learner._tokenizer).save_pretrained(folder)
    return module.num_parameters()


def evidence(name: str, scratch: Path, devices: list[str]) -> dict[str, list[Row]]:
    """The claims' rows on each device."""
    model_type, sizes, settings, parameters = ARCHITECTURES[name]
    sizes = dict(zip(SIZES, sizes, strict=True))
    config = AutoConfig.for_model(model_type, **sizes, **settings, tie_word_embeddings=True)
    windows = Workspace(SHIPPED).cards[name].card.windows
    for window in windows:
        resolve_layers(window, config.num_hidden_layers, windows)

    table = SETS["relation-graphs"](groups=5).load(Request())
    table = table.take([each in ("clean", "closure_update") for each in table["condition"]])
    assert save_random(config, table["prompt"], scratch / "model") == parameters
    gc.collect()
    rows = zip(*table.columns.values(), strict=True)
    lines = [json.dumps(dict(zip(table.columns, row, strict=True))) for row in rows]
    (scratch / "prompts.jsonl").write_text("\n".join(lines))

    options = [f"--model={name}={scratch}/model", f"--data={scratch}/prompts.jsonl"]
    command = [sys.executable, "-m", "pytest", *CLAIMS, "-q", "--tb=no", "-m", "not audit"]
    found = {}
    for number, device in enumerate(dict.fromkeys(devices)):
        own = f"--evidence={scratch}/{number}", f"--store={scratch}/store", f"--device={device}"
        subprocess.run([*command, *options, *own], cwd=SHIPPED, check=False)
        found[device] = read_evidence(scratch / str(number)).results
        assert len(found[device]) == len(CLAIMS)
    return found


if __name__ == "__main__":
    for card in ARCHITECTURES:
        with TemporaryDirectory() as folder:
            (rows,) = evidence(card, Path(folder), [Runtime().device]).values()
        assert all(row.verdict != "error" for row in rows), rows
        print(f"{card}: the card runs at its real size", flush=True)
