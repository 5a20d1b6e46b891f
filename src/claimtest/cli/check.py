"""Find every mistake in claims, audits, cards and data, without fetching or loading weights."""

import argparse
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from pydantic import ValidationError

from claimtest.cli import preview
from claimtest.cli.catalogue import family
from claimtest.data.files import DataFile
from claimtest.data.source import DataSource, Request
from claimtest.data.table import Table
from claimtest.engine.weightless import Outline, WeightsNeeded
from claimtest.errors import ClaimtestError, FileError, Undecidable, shown
from claimtest.language.labels import labels_in
from claimtest.measures.base import Params
from claimtest.models.runtime import Dtype, Runtime
from claimtest.report.wording import counted
from claimtest.run.claimfile import ClaimFile, read_audit, read_claim
from claimtest.run.discovery import open_workspace
from claimtest.run.measuring import Bench, require_columns, run_measure
from claimtest.run.runner import jobs
from claimtest.run.setup import Setup
from claimtest.run.sizes import growth
from claimtest.run.workspace import NamedCard, Workspace, is_yaml, yaml_files
from claimtest.spec.card import Card
from claimtest.spec.claim import spell_out_data
from claimtest.spec.document import read_document, read_model
from claimtest.spec.fields import RUN_SCALES, RunScale, fixed
from claimtest.spec.layers import Layers
from claimtest.store import Store

KEYS = {
    "claims": {"statement", "measure", "require"},
    "audits": {"question", "vary"},
    "models": {"checkpoint", "architecture"},
}
FOLDERS = tuple(KEYS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders (default: all)")
    add("--model", action="append", default=[], help="preview its tokens, access and memory too")
    add("--scale", choices=RUN_SCALES, help="(default: each card's own, or else quick)")
    add("--device", help="where the memory is needed (default: the best present)")
    add("--dtype", choices=get_args(Dtype), default="float32", help="(default: float32)")
    add("--trust-remote-code", action="store_true", help="let a checkpoint run its own code")


def run(options: argparse.Namespace) -> int:
    workspace = open_workspace(options.paths[0] if options.paths else Path.cwd())
    # An outline's results stand for no weights, so they stay out of the real store.
    with TemporaryDirectory() as scratch:
        store = Store(Path(scratch))
        runtime = Runtime(store, options.device, options.dtype, options.trust_remote_code)
        check = Check(workspace, runtime, options.scale)
        for text in options.model:
            check.model(text)
        paths = [file for path in options.paths or [workspace.root] for file in check.files(path)]
        for path in (distinct := dict.fromkeys(paths)):
            check.file(path)
    sys.stdout.flush()
    if check.mistakes:
        print("\n".join(check.mistakes), file=sys.stderr)
        return 1
    hint = "" if options.model else " Add --model=gpt2 to see tokens, access and memory."
    print(f"No mistakes in {counted(len(distinct), 'file')}.{hint}")
    return 0


def _show(label: str, lines: Iterable[str]) -> None:
    for place, line in enumerate(lines):
        text = "".join(letter if letter.isprintable() else "\ufffd" for letter in line)
        print(f"  {'' if place else label:{max(len(label), 11)}}  {text}")


@dataclass
class Check:
    workspace: Workspace
    runtime: Runtime
    scale: RunScale | None
    models: list[NamedCard] = field(default_factory=list)
    mistakes: dict[str, None] = field(default_factory=dict)
    """In order, and each once: many claims can share an audit or a data file."""
    ids: dict[str, Path] = field(default_factory=dict)

    @contextmanager
    def noting(self, place: str = "") -> Iterator[None]:
        try:
            yield
        except FileError as error:
            self.mistakes |= dict.fromkeys(str(error).splitlines())
        except ClaimtestError as error:
            self.mistakes[f"{place}: {error}" if place else str(error)] = None
        except OSError:
            raise
        except Exception as error:  # A workspace's own measure or data set can raise anything.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            origin = f"{shown(Path(frame.filename))}:{frame.lineno}"
            self.mistakes[f"{place or origin}: {type(error).__name__}: {error} ({origin})"] = None

    def files(self, path: Path) -> list[Path]:
        with self.noting(shown(path)):
            if not (path := path.resolve()).exists():
                raise ClaimtestError("no such file or folder")
            if path.is_file():
                return [path]
            whole = self.workspace.holds_claims(path) or self._folder(path) in FOLDERS
            folders = [path] if whole else [path / name for name in FOLDERS]
            found = [file for folder in folders for file in yaml_files(folder)]
            if found := found or [file for file in yaml_files(path) if _kind(file, path)]:
                return found
            raise ClaimtestError(
                "it holds no claim, audit or card; name a claim's file, or make a workspace with "
                "`claimtest init`"
            )
        return []

    def _folder(self, path: Path) -> str | None:
        return next((n for n in FOLDERS if path.is_relative_to(self.workspace.root / n)), None)

    def model(self, text: str) -> None:
        with self.noting(f"--model={text}"):
            named = self.workspace.model(text, Path.cwd())
            outline = Outline(named.name, named.card, self.runtime)
            _ = outline.shape, named.card.checkpoint and outline.tokenizer
            print(named.name)
            self.models.append(named)  # Its tokens can be shown even if its weights will not fit.
            _show("model", preview.of_model(outline))

    def file(self, path: Path) -> None:
        with self.noting():
            if not is_yaml(path):
                table = DataFile(file=path).load(Request())
                print(shown(path))
                _show("data", preview.of_data(table))
            elif (kind := self._folder(path) or _kind(path, path.parent)) == "audits":
                read_audit(path)
            elif kind == "models":
                read_model(path, Card)
            else:
                self.claim(path)

    def claim(self, path: Path) -> None:
        try:
            file = read_claim(path, self.workspace)
        except FileError:
            # Its data file has mistakes of its own, which should not wait for a second pass.
            with self.noting(), suppress(ValidationError):
                options = spell_out_data(read_document(path).data.get("data"))
                DataFile.model_validate(options, context={"folder": path.parent}).load(Request())
            raise
        if (first := self.ids.setdefault(file.id, path)) != path:
            raise ClaimtestError(f'{shown(path)}:1: {shown(first)} is "{file.id}" too')
        print(file.id)
        _show("require", (f"{name} {limit}" for name, limit in file.claim.require.items()))
        _show("audits", [", ".join(file.audits) or "none"])
        with self.noting(f"{shown(path)}:{file.document.line(('data',))}"):
            self.data(file)
            for named in self.models:
                with self.noting(f"{shown(path)}:{file.document.line(('measure',))}: {named.name}"):
                    self.on_model(file, named)

    def data(self, file: ClaimFile) -> None:
        """The claim's own data, and any others that its overrides and audits read."""
        setup = Setup.of(file.claim, fixed(self.scale or "quick"), ())
        table = _load(file, setup)
        if not self.models:
            _show("data", preview.of_data(table))
        variants = [setup.overridden(override) for override in file.claim.override.values()]
        variants += [setup.varied(audit.vary) for audit in file.audits.values()]
        require_columns(setup.measure, _params(file, setup), table)
        for label in filter(None, map(_label, setup.points(file.claim.sweep))):
            labels_in(table, label)
        for variant in variants:
            if variant.data != setup.data:
                require_columns(variant.measure, _params(file, variant), _load(file, variant))

    def on_model(self, file: ClaimFile, named: NamedCard) -> None:
        """Run the measure as far as it goes without weights, so that its own checks speak."""
        if not jobs(file, named, [file.claim.opt_in or ""]):
            _show(named.name, ["the claim does not run on this model"])
            return
        scale = self.scale or named.card.scale
        setup = Setup.of(file.claim, fixed(scale), named.marks)
        bench = Bench(file, named, setup, self.workspace, self.runtime, Outline)
        setup = (bench := growth(bench, auto=scale == "auto").whole).setup
        trial = bench.trial(setup.first_point(bench.file.claim.sweep))
        # Many claims share a corpus, which takes seconds to tokenize.
        tokens = self.runtime.once(
            (named.name, trial.data.fingerprint), lambda: preview.of_tokens(trial.model, trial.data)
        )
        _show(named.name, preview.of_data(trial.data) + tokens)
        sweep, audited = (
            file.claim.sweep,
            [setup.varied(each.vary) for each in file.audits.values()],
        )
        points = [*setup.points(sweep), *(each.first_point(sweep) for each in audited)]
        for point in (*points, *(other for other, _ in bench.others_given().values())):
            with suppress(WeightsNeeded, Undecidable):
                _on_each_model(bench, point)


def _on_each_model(bench: Bench, point: Setup) -> None:
    trial, params = bench.trial(point), bench.params(point)
    for layers in _layers_set(params):
        trial.model.layers(layers)
    with suppress(WeightsNeeded):
        bench.point(point)
    if trial.other is not None and not point.measure.compares:
        run_measure(point.measure, replace(trial, model=trial.other, other=None), params)


def _kind(file: Path, top: Path) -> str | None:
    """What a YAML file outside a workspace's folders is, by its keys. It may be none of ours."""
    if any(part.startswith(".") for part in file.relative_to(top).parts):
        return None
    try:
        keys = read_document(file).data.keys()
    except FileError:
        return "claims"
    return next((kind for kind, own in KEYS.items() if keys & own), None)


def _label(setup: Setup) -> str | None:
    """The column that a general measure fits to. A vector from a file needs none."""
    declared = setup.measure.params.model_fields.get("label")
    if family(setup.measure) != "general" or declared is None or setup.parameters.get("vector"):
        return None
    return str(setup.parameters.get("label", declared.default))


def _layers_set(params: Params) -> Iterator[Layers]:
    """A measure may not look at these until it has run the model."""
    for name, declared in type(params).model_fields.items():
        kinds = (declared.rebuild_annotation(), *get_args(declared.annotation))
        if name in params.model_fields_set and Layers in kinds:
            yield from filter(None, [getattr(params, name)])


def _params(file: ClaimFile, setup: Setup) -> Params:
    settings = setup.first_point(file.claim.sweep).parameters
    return setup.measure.params.model_validate(settings, context={"folder": file.path.parent})


def _load(file: ClaimFile, setup: Setup) -> Table:
    model, options = setup.source
    source: DataSource = model.model_validate(options, context={"folder": file.path.parent})
    return source.load(Request(setup.scale))
