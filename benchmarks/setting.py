"""What a workload is given: a model on an empty store, a size, and the command's options."""

import shutil
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from claimtest.engine.model import Model
from claimtest.engine.tree import kept_passes
from claimtest.models.runtime import Runtime
from claimtest.run.workspace import Workspace
from claimtest.store import Store

T = TypeVar("T")

Size = Literal["tiny", "small", "large"]
ROOT = Path(__file__).resolve().parents[1]


@dataclass(eq=False)
class Subject:
    """One model, loaded at most once for all the workloads."""

    name: str
    scratch: Path
    device: str | None = None
    closing: ExitStack = field(default_factory=ExitStack)
    """Closed when this model's workloads are done."""

    @cached_property
    def model(self) -> Model:
        named = Workspace(ROOT).model(self.name, Path.cwd())
        return Model(named.name, named.card, Runtime(Store(self.scratch / "store"), self.device))

    @property
    def argument(self) -> str:
        """This model, as `--model` names it from any folder."""
        return str(Path(self.name).resolve()) if Path(self.name).is_dir() else self.name

    @cached_property
    def folder(self) -> Path:
        """The model as a transformers checkpoint."""
        if (folder := self.model.weights.folder) is None:
            self.model.network.module.save_pretrained(folder := self.scratch / "checkpoint")
            self.model.tokenizer.save_pretrained(folder)
        return folder

    @cached_property
    def stock(self) -> Any:
        """The same weights as transformers loads them, with none of the engine's changes."""
        from transformers import AutoModelForCausalLM

        module = AutoModelForCausalLM.from_pretrained(self.folder, dtype="float32")
        return module.to(self.model.runtime.device).eval().requires_grad_(False)

    def empty_store(self) -> None:
        """The engine's checks against a plain forward stay passed, as in any run but the first."""
        shutil.rmtree(self.scratch / "store", ignore_errors=True)
        kept_passes.forget()


@dataclass(frozen=True)
class Setting:
    subject: Subject
    size: Size
    options: Namespace

    @property
    def model(self) -> Model:
        return self.subject.model

    @property
    def pytest_options(self) -> list[str]:
        device = self.options.device
        return [f"--model={self.subject.argument}", *([f"--device={device}"] if device else [])]

    @property
    def repeats(self) -> int:
        """For work that takes a second at the small size, and several at the large."""
        return self.sized(tiny=1, small=3, large=1)

    @property
    def is_first_size(self) -> bool:
        """For work that has no size, and so runs once for each model."""
        return self.size == self.options.size[0]

    @property
    def is_first(self) -> bool:
        """For work that has neither a size nor a choice of model, and so runs once."""
        return self.is_first_size and self.subject.name == self.options.model[0]

    def sized(self, *, tiny: T, small: T, large: T) -> T:
        return {"tiny": tiny, "small": small, "large": large}[self.size]
