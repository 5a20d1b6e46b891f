"""The pytest plugin. A workspace turns it on with `pytest_plugins = ["claimtest.plugin"]`."""

from argparse import ArgumentTypeError
from pathlib import Path
from typing import get_args

import pytest

from claimtest.data.source import MOST_DRAWN
from claimtest.errors import ClaimtestError
from claimtest.run.workspace import Workspace, is_yaml
from claimtest.spec.fields import RUN_SCALES


def _count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= MOST_DRAWN):
        raise ArgumentTypeError(f"expected a whole number from 1 to {MOST_DRAWN:,}")
    return int(text)


def pytest_addoption(parser: pytest.Parser) -> None:
    from claimtest.models.runtime import Dtype

    add = parser.getgroup("claimtest").addoption
    add(
        "--model",
        action="append",
        default=[],
        help="run on a card, a hub id or a folder; CARD=FOLDER gives a card local weights",
    )
    add("--data", metavar="FILE", help="replace the selected claims' data")
    add("--scale", choices=RUN_SCALES, help="how much to run (default: each card's own)")
    add("--size", type=_count, metavar="N", help="groups, passages or seeds; under auto, the most")
    add("--all-audits", action="store_true", help="audit claims that are not supported as well")
    add("--device", help="cpu, cuda, cuda:1, mps (default: the best present)")
    add("--dtype", choices=get_args(Dtype), default="float32", help="(default: float32)")
    add("--evidence", metavar="DIR", help="where evidence goes (default: reports/latest)")
    add("--export", metavar="DIR", help="write each prompt's own values there, as CSV")
    add("--store", metavar="DIR", help="the cache (default: $CLAIMTEST_STORE, or the user's cache)")
    add("--baseline", metavar="PATH", help="recorded evidence; only a change from it fails")
    add("--trust-remote-code", action="store_true", help="let a checkpoint run its own code")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Start only if the command line reaches claims, so that other tests run untouched."""
    config = session.config
    workspace = Workspace(_workspace_root(config))
    paths = [config.invocation_params.dir / arg.partition("::")[0] for arg in config.args]
    if any(_reaches_claims(path.resolve(), workspace) for path in paths):
        from claimtest.plugin.session import ClaimSession

        try:
            config.pluginmanager.register(ClaimSession(config, workspace), "claimtest-session")
        except ClaimtestError as error:
            raise pytest.UsageError(str(error)) from None


def _reaches_claims(path: Path, workspace: Workspace) -> bool:
    return is_yaml(path) or workspace.holds_claims(path) or (path / "claims").is_dir()


def _workspace_root(config: pytest.Config) -> Path:
    """The folder of the conftest.py that opted in. An option's value can move pytest's rootdir."""
    for plugin in config.pluginmanager.get_plugins():
        if __name__ in getattr(plugin, "pytest_plugins", ()):
            return Path(vars(plugin)["__file__"]).resolve().parent
    return config.rootpath.resolve()
