"""Try every language model type of transformers, built tiny, against its own plain forward.

python -m checks.architectures [TYPE ...]

Without a type it writes the result to docs/architectures.md. It fails if any type gives a wrong
number, or an error that is not claimtest's own.
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, redirect_stderr
from functools import partial
from io import StringIO
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import transformers
from transformers import AutoConfig
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
)

import claimtest
from checks.tiny_configs import tiny_settings
from claimtest import ClaimtestError, Edit, Intervention, Read
from claimtest.engine import changes
from claimtest.engine import plain as executor
from claimtest.engine.generation import Decoding, generate
from claimtest.models.kinds import maker
from claimtest.report.markdown import table
from claimtest.report.outcomes import grouped

PAGE = Path(__file__).parents[1] / "docs" / "architectures.md"
START = "## Results\n"
SIZES = (3, 12, 7, 9, 7)
PROMPTS = [[5, 6, *np.random.default_rng([n, i]).integers(7, 99, n)] for i, n in enumerate(SIZES)]
PROMPTS = [list(map(int, prompt)) for prompt in PROMPTS]
TOLERANCE, STEPS = 2e-4, 4


def stock_model(model_type: str, **settings):
    """Large weights and uneven norms, under which a wrong path shows."""
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **settings)
    stock = maker(config).from_config(config, attn_implementation="eager").eval()
    for name, weight in stock.requires_grad_(False).named_parameters():
        if weight.ndim > 1 and "conv" not in name and "A_log" not in name:
            weight.normal_(0, 32**-0.5)
        elif "norm" in name or "ln" in name:
            weight.add_(0.2 * torch.randn_like(weight))
    return stock


def plain(stock, blocks: list[str], prompt: list[int], push=None):
    """Logits and block outputs at the last token. `push` is (block, position, vector)."""
    states = []

    def hook(block, output):
        hidden = output if torch.is_tensor(output) else output[0]
        if push is not None and push[0] == block:
            hidden[0, push[1]] += push[2]
        states.append(hidden[0, -1].clone())

    with ExitStack() as stack:
        for block, name in enumerate(blocks):
            part = stock.get_submodule(name)
            stack.enter_context(part.register_forward_hook(lambda *c, b=block: hook(b, c[-1])))
        logits = stock(input_ids=torch.tensor([prompt]), use_cache=False).logits[0, -1]
    return logits.numpy(force=True), torch.stack(states).numpy(force=True)


def comparisons(model, stock) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """What is compared, the engine's value, and the stock model's."""
    network, depth = model.network, model.shape.depth
    names = {part: name for name, part in network.module.named_modules()}
    blocks = [names[block] for block in network.blocks]
    out = Read([depth - 1], reduce=lambda states, _: network.logits(states[:, 0]))
    vector = torch.randn(model.shape.width)
    for prompts in PROMPTS[1:2], PROMPTS:
        for block, position in (0, -1), (depth - 2, 2):
            edit = Intervention([Edit(block, claimtest.add(vector), position)])
            own = [plain(stock, blocks, each, (block, position, vector))[0] for each in prompts]
            yield "edited logits", model.intervene(prompts, [edit], out)[0], own
        logits, states = zip(*(plain(stock, blocks, each) for each in prompts), strict=True)
        yield "logits", model.capture(prompts, out), logits
        yield "states", model.capture(prompts, Read(range(depth))), states
    # A tree skips what comes before these sites in the edited block. Padded batches skip nothing.
    for site in ("heads", "attention", "neurons", "mlp") if network.mode == "tree" else ():
        if model.units(site)[1]:
            work = PROMPTS, [Intervention([Edit(1, changes.scale(-1), slice(2, None), site)])], out
            yield f"edits of {site}", model.intervene(*work), executor.intervene(network, *work)
    # A norm after each addition leaves no sum to compare.
    summed = not isinstance(network.final_norm, torch.nn.Identity)
    for block in np.flatnonzero(model.units("mlp")[1:]) + 1 if summed else ():
        added = [model.capture(PROMPTS, Read([block], site=site)) for site in ("attention", "mlp")]
        yield "attention plus MLP", sum(added)[:, 0], np.diff(states, axis=1)[:, block - 1]


def continuations(model, stock) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Greedy tokens under an edit of every token, and those of a loop with no cache."""
    names = {part: name for name, part in model.network.module.named_modules()}
    blocks, vector = (
        [names[block] for block in model.network.blocks],
        torch.randn(model.shape.width),
    )
    edit = Edit(1, claimtest.add(vector), np.ones((len(PROMPTS), 99), bool))
    texts = [list(prompt) for prompt in PROMPTS]
    for text in texts * STEPS:
        text.append(int(plain(stock, blocks, text, (1, slice(None), vector))[0].argmax()))
    found = generate(model.network, PROMPTS, Intervention([edit]), Decoding(STEPS, []))
    yield "continuations", found, np.array([text[-STEPS:] for text in texts])


def runs(folder: Path, dtype: str) -> bool:
    """Whether transformers itself can load and run the checkpoint."""
    try:
        stock = maker(AutoConfig.from_pretrained(folder)).from_pretrained(folder, dtype=dtype)
        stock(input_ids=torch.tensor(PROMPTS[1:2]), use_cache=False)
    except Exception:
        return False
    return True


def outcome(model_type: str, settings: dict | None, folder: Path) -> tuple[str, str]:
    """`right`, `refused`, `not built` or `WRONG`, and what there is to say of it."""
    if settings is None:
        return "not built", ""
    stock = stock_model(model_type, **settings)
    stock.save_pretrained(folder / "model")
    if not runs(folder / "model", "float32"):
        return "not built", ""
    try:
        load = partial(claimtest.load_model, folder / "model", device="cpu", store=folder / "store")
        model = load()
        for what, found, expected in chain(
            comparisons(model, stock), () if model.shape.masked else continuations(model, stock)
        ):
            error = np.abs(np.subtract(found, expected)).max() / max(1, np.abs(expected).max())
            if not error <= TOLERANCE:
                return "WRONG", f"{what} are off by {error:.2g}"
        if runs(folder / "model", "bfloat16"):
            list(comparisons(half := load(dtype="bfloat16"), stock))
            if half.network.mode != model.network.mode:
                return "WRONG", f"bfloat16 takes the layout {half.network.mode}"
    except ClaimtestError as error:
        said = str(error).rpartition(": ")[2].replace(model_type, "it")
        return (
            "refused",
            "it has several residual streams" if "one residual stream" in said else said,
        )
    except Exception as error:
        return "WRONG", f"{type(error).__name__}: {error}"
    sites = [site for site in ("attention", "mlp", "heads") if any(model.units(site))]
    return (
        "right",
        f"{model.network.mode}{', masked' * model.shape.masked}|{', '.join(['block', *sites])}",
    )


def results(found: dict[str, tuple[str, str]]) -> str:
    def rows(kind: str) -> list[list[str]]:
        groups = grouped((name for name in found if found[name][0] == kind), lambda n: found[n][1])
        ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
        return [[*said.split("|"), ", ".join(names)] for said, names in ordered]

    counts = {
        kind: sum(each[0] == kind for each in found.values()) for kind in ("right", "refused")
    }
    return "\n\n".join(
        [
            f"Of the {len(found)} causal and masked model types in transformers "
            f"{transformers.__version__}, {counts['right']} are right and "
            f"{counts['refused']} are refused.",
            table(["layout", "sites", "model types"], rows("right")),
            table(["refused because", "model types"], rows("refused")),
            "The rest could not be built tiny. They meet the same checks when they are loaded: "
            f"{rows('not built')[0][-1]}.\n",
        ]
    )


def main(wanted: list[str]) -> bool:
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    transformers.logging.disable_progress_bar()
    found = {}
    for model_type in wanted or sorted(
        {*MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, *MODEL_FOR_MASKED_LM_MAPPING_NAMES}
    ):
        with tempfile.TemporaryDirectory() as folder, redirect_stderr(StringIO()):
            found[model_type] = outcome(model_type, tiny_settings(model_type), Path(folder))
        print(model_type, *found[model_type], flush=True)
    wrong = [name for name, (kind, _) in found.items() if kind == "WRONG"]
    if not wanted and not wrong:
        PAGE.write_text(f"{PAGE.read_text().partition(START)[0]}{START}\n{results(found)}")
    print(f"Wrong: {', '.join(wrong) or 'none'}.")
    return not wrong


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
