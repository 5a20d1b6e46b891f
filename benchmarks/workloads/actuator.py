"""The trajectory paper's actuator: its grid of ten actions, and norm-matched random directions.

claimtest's time includes the unedited pass. The paper's recipe is a whole hooked forward for each
prompt and action; a sample of those is timed. The error is the largest difference in a margin;
for that, the recipe's two answer logits are summed again in float64.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from benchmarks.by_hand import blocks_of
from benchmarks.contest import Contest, Figure, Side, absolute_error
from benchmarks.memory import resident_bytes, with_peak
from benchmarks.setting import Setting, Subject
from claimtest.data.source import SETS, Request
from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.engine.tree import kept_passes
from claimtest.stats.vectors import unit
from claimtest.studies.trajectory.engine.actuator import Operator
from claimtest.studies.trajectory.intervention.controller import GRIDS, Controller, everywhere
from claimtest.studies.trajectory.intervention.params import ControllerParams, Windows
from claimtest.studies.trajectory.intervention.prompts import Prompts
from claimtest.studies.trajectory.intervention.steered_passes import Actuator, Additions, steer

GRID = GRIDS["large"]
DRAWS = 50
CONDITIONS = 10

Edit = Callable[[int, Tensor, Tensor], Tensor]
"""(the layer's place among those edited, the block's input, its output) -> the new output."""


@dataclass(frozen=True)
class Work:
    model: Model
    table: Table
    actuator: Actuator

    @classmethod
    def of(cls, model: Model, graphs: int) -> Self:
        """The actuator is fitted on a few graphs, since its cost in use does not depend on them."""
        table = SETS["relation-graphs-b"](groups=graphs).load(Request("full", model.single_tokens))
        model, params = model.reading(table), ControllerParams()
        windows = Windows.of(model, params)
        train = Prompts.observe(model, table.take(range(len(table))[:80]), windows, "lead")
        return cls(model, table, Controller(model, params, windows, train).actuator)

    def directions(self, draws: int) -> np.ndarray:
        return unit(np.random.default_rng(0).normal(size=(draws, *self.actuator.directions.shape)))

    def margins(self, actions: np.ndarray, draws: int, count: int | None = None) -> np.ndarray:
        """(actions + draws, prompts), from nothing kept."""
        kept_passes.forget()
        table, windows = self.table.take(range(len(self.table))[:count]), self.actuator.windows
        prompts = Prompts.observe(self.model, table, windows, "lead")
        doses, added = everywhere(actions, prompts, windows), self.directions(draws)[:, None]
        return steer(self.model, prompts, self.actuator, doses, additions=Additions(added)).output


def contests(setting: Setting) -> Iterator[Contest | Figure]:
    graphs, sampled = setting.sized(tiny=(1, 2), small=(4, 4), large=(96, 16))
    work = Work.of(setting.model, graphs)
    recipe, count = Recipe(work, setting.subject.stock), len(work.table)
    rng, lengths = np.random.default_rng(0), np.array(list(map(len, recipe.tokens)))
    rows = rng.choice(count, sampled, replace=False)
    # The largest action comes first, since the random directions take their lengths from it.
    variants = np.column_stack(
        [
            np.full(sampled, len(GRID) - 1),
            rng.integers(len(GRID) - 1, size=sampled),
            len(GRID) + rng.integers(DRAWS, size=(sampled, 3)),
        ]
    )
    rival = Side(
        "the paper's recipe",
        lambda: list(map(recipe.margins, rows, variants)),
        target=50,
        share=variants.shape[1] * lengths[rows].sum() / ((len(GRID) + DRAWS) * lengths.sum()),
        sample=lambda ours: ours[variants, rows[:, None]],
        warm_up=lambda: recipe.margins(rows[0], variants[0, :1]),
    )
    ours = Side(
        "claimtest", lambda: work.margins(GRID, DRAWS), warm_up=lambda: work.margins(GRID, 1, 2)
    )
    title = f"actuator, {count} prompts by {len(GRID)} actions and {DRAWS} random directions"
    yield Contest(title, ours, [rival], 1e-4, absolute_error, repeats=setting.repeats)
    kept_passes.forget()
    if setting.is_first_size:
        yield _memory(setting)


class Recipe:
    """The actuator as plain hooks on a stock model."""

    def __init__(self, work: Work, stock: Any) -> None:
        self.stock, self.actuator = stock, work.actuator
        self.tokens = work.model.encode(work.table)
        self.answers = [work.model.answer_ids(work.table, side) for side in ("lead", "competitor")]
        self.blocks = blocks_of(stock)
        tensor = partial(torch.tensor, dtype=torch.float32, device=stock.device)
        self.operators = [
            target and Operator(*map(tensor, vars(target).values()))
            for target in work.actuator.targets
        ]
        self.precursors, self.random = map(
            tensor, (work.actuator.directions, work.directions(DRAWS))
        )

    def margins(self, row: int, variants: np.ndarray) -> list[float]:
        lengths: dict[int, Tensor] = {}

        def edit(variant: int, place: int, x: Tensor, y: Tensor) -> Tensor:
            if variant >= len(GRID):
                return y + lengths[place] * self.random[variant - len(GRID), place]
            a, b = GRID[variant] * self.actuator.windows.live[place]
            new = (1 - a) * y + a * self.operators[place](x) if a else y
            new = new + b * new.std() * self.precursors[place]
            lengths.setdefault(place, (new - y).norm())
            return new

        return [self._forward(row, partial(edit, variant)) for variant in variants]

    @torch.no_grad()
    def _forward(self, row: int, edit: Edit) -> float:
        def hook(place: int, _block: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
            output[0, -1] = edit(place, inputs[0][0, -1], output[0, -1])

        def summed_exactly(head: Any, inputs: tuple[Tensor, ...], logits: Tensor) -> None:
            # GPT-2's logits are near 100, and a float32 sum alone moves their margin by 1e-4.
            pair = head.weight[answers].cpu().double() @ inputs[0][0, -1].cpu().double()
            bias = 0 if head.bias is None else head.bias[answers]
            logits[0, -1, answers] = pair.to(logits) + bias

        answers = [int(side[row]) for side in self.answers]
        head = self.stock.get_output_embeddings()
        with ExitStack() as stack:
            stack.enter_context(head.register_forward_hook(summed_exactly))
            for place, layer in enumerate(self.actuator.windows.edited):
                stack.enter_context(self.blocks[layer].register_forward_hook(partial(hook, place)))
            ids = torch.tensor([self.tokens[row]], device=self.stock.device)
            logits = self.stock(ids, use_cache=False).logits[0, -1]
        return float(logits[answers[0]] - logits[answers[1]])


def _memory(setting: Setting) -> Figure:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        few, many = fresh.submit(_peaks, setting.subject.name, setting.options.device).result()
    return Figure(
        f"actuator's peak memory, from {len(GRID)} actions and {DRAWS} draws to ten times both",
        f"{(many - few) / 1e6:+,.0f} MB",
        "no growth",
        note=f"{few / 1e6:,.0f} MB to {many / 1e6:,.0f} MB of the host's, above the loaded model; "
        f"{2 * CONDITIONS} prompts",
    )


def _peaks(name: str, device: str | None) -> list[int | None]:
    with TemporaryDirectory(prefix="claimtest-bench-") as scratch:
        subject = Subject(name, Path(scratch), device)
        subject.model.states([[1, 2]])
        loaded, work = resident_bytes(), Work.of(subject.model, 2)

        def peak(times: int) -> int | None:
            subject.empty_store()
            actions = np.concatenate([GRID * (step + 1) / times for step in range(times)])
            return with_peak(lambda: work.margins(actions, times * DRAWS), loaded).peak_bytes

        return [peak(1), peak(10)]
