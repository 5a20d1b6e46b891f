"""claimtest from a notebook or a script. Import these names from `claimtest` itself."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.engine.requests import Edit, Intervention, Read, Rows
from claimtest.errors import ClaimtestError, FileError, unknown
from claimtest.models.runtime import Dtype, Runtime
from claimtest.report import markdown, terminal
from claimtest.report.files import write_evidence
from claimtest.report.outcomes import Outcome
from claimtest.run.claimfile import ClaimFile, claim_in, read_claim
from claimtest.run.discovery import open_workspace
from claimtest.run.runner import Runner, jobs
from claimtest.run.workspace import NamedCard, Workspace
from claimtest.spec.chat import ChatOptions
from claimtest.spec.document import Document, explain
from claimtest.spec.evidence import Statistic
from claimtest.spec.fields import SCALES, Scale
from claimtest.spec.layers import Layers, Site
from claimtest.store import Store

if TYPE_CHECKING:
    from torch import Tensor

Place = str | PathLike[str]
Prompts = str | Iterable[str]
ChatLike = bool | Mapping[str, Any]
"""As `chat` under a claim's `data`."""


def load_model(
    name: Place,
    *,
    device: str | None = None,
    dtype: Dtype = "float32",
    store: Place | None = None,
    trust_remote_code: bool = False,
) -> Model:
    """A card's name, a hub id or a folder. The weights are loaded when they are first needed."""
    named = open_workspace(Path.cwd()).model(str(name), Path.cwd())
    runtime = Runtime(Store(Path(store) if store else None), device, dtype, trust_remote_code)
    model = Model(named.name, named.card, runtime)
    _ = model.shape  # A wrong name fails here, and not in a later cell.
    return model


def capture(
    model: Model,
    prompts: Prompts,
    layers: Layers = "all",
    *,
    position: int = -1,
    site: Site = "block",
    edits: Sequence[Edit] = (),
    chat: ChatLike = False,
) -> NDArray[Any]:
    """States at one position of each prompt, under `edits`: (prompts, layers, width)."""
    return _read(model, prompts, Read(model.layers(layers), position, site), edits, chat)


def logits(
    model: Model, prompts: Prompts, *, edits: Sequence[Edit] = (), chat: ChatLike = False
) -> NDArray[Any]:
    """The next token's logits after each prompt, under `edits`: (prompts, vocabulary)."""

    def read_out(states: Tensor, _rows: Rows) -> Tensor:
        return model.network.logits(states[:, 0])

    return _read(model, prompts, Read(model.layers("last"), reduce=read_out), edits, chat)


def _read(
    model: Model, prompts: Prompts, read: Read, edits: Sequence[Edit], chat: ChatLike
) -> NDArray[Any]:
    texts = [prompts] if isinstance(prompts, str) else list(prompts)
    if strange := [text for text in texts if not isinstance(text, str)]:
        raise ClaimtestError(f"a prompt must be a string; found {strange[0]!r:.60}")
    try:
        setting = ChatOptions.model_validate(chat) if isinstance(chat, Mapping) else chat
    except ValidationError as error:
        raise ClaimtestError(f"chat: {explain(ChatOptions, error.errors()[0])}") from None
    tokens = model.encode(Table.of("prompts", ({"prompt": text} for text in texts), chat=setting))
    if not edits:
        return model.capture(tokens, read)
    return model.intervene(tokens, [Intervention(edits)], read)[0]


@dataclass(frozen=True, repr=False)
class ClaimRun(Outcome):
    """One claim on one model: `verdict`, `headline`, `statistics`, `row` and `audits`."""

    @property
    def statistics(self) -> dict[str, Statistic]:
        return self.lead.statistics

    def records(self) -> list[dict[str, Any]]:
        """One for each row and statistic, as `pandas.DataFrame` takes them."""
        return [
            row.model_dump(include={"claim", "model", "audit", "verdict"})
            | {"statistic": name, **found.model_dump()}
            for row in self.rows
            for name, found in row.statistics.items()
        ]

    def save(self, folder: Place) -> None:
        """Merge the rows into an evidence folder, and render it."""
        write_evidence(Path(folder), self.rows)

    def __repr__(self) -> str:
        return terminal.render(self.rows, width=100, colour=False)

    def _repr_markdown_(self) -> str:
        return markdown.of_one_model(self.rows)


def run_claim(
    claim: Place | Mapping[str, Any],
    model: Model | Place,
    *,
    scale: Scale | None = None,
    audits: bool = True,
    name: str = "unnamed",
) -> ClaimRun:
    """Run a claim file, or a mapping with the same keys, whose id is then `name`.

    A claim that cannot run raises `ClaimtestError`; an audit that cannot is a row of `error`.
    """
    if scale not in (None, *SCALES):
        raise ClaimtestError(unknown("scale", scale, SCALES))
    model = model if isinstance(model, Model) else load_model(model)
    if model.untrained_seed is not None:
        raise ClaimtestError("run the claim on the model itself, with the audit `untrained`")
    if isinstance(claim, Mapping):
        workspace = open_workspace(Path.cwd())
        file = _from_mapping(claim, name, workspace)
    else:
        workspace = open_workspace(Path(claim))
        file = read_claim(Path(claim).resolve(), workspace)
    work = jobs(file, NamedCard(model.name, model.card), [file.claim.opt_in or ""])
    if not work:
        raise ClaimtestError(f"{file.id} does not run on {model.name}; see its `models`")
    runner = Runner(workspace, model.runtime, scale)
    first = runner.run(work[0])
    if first.verdict == "error":
        raise ClaimtestError("\n".join(filter(None, [first.reason, runner.last_traceback])))
    rows = [first, *(map(runner.run, work[1:]) if audits else ())]
    if isinstance(claim, Mapping):  # There is no file for pytest to run again.
        rows = [row.model_copy(update={"command": ""}) for row in rows]
    return ClaimRun(rows)


def _from_mapping(claim: Mapping[str, Any], name: str, workspace: Workspace) -> ClaimFile:
    plain = to_jsonable_python(dict(claim), fallback=lambda value: np.asarray(value).tolist())
    document = Document(Path.cwd() / f"{name}.yaml", plain)
    try:
        return replace(claim_in(document, workspace), id=name)
    except FileError as error:
        causes = [
            each.cause if each.path == document.path else str(each) for each in error.problems
        ]
        raise ClaimtestError("\n".join(causes)) from None
