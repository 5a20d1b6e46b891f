"""Make a workspace, with a first claim and a CI workflow. No file is ever overwritten."""

import argparse
import json
import shlex
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from claimtest.cli.templating import TEMPLATES, create
from claimtest.code_digests import PLUGIN, opts_in
from claimtest.errors import ClaimtestError
from claimtest.report.wording import counted
from claimtest.run.workspace import SHIPPED

WORKFLOW = ".github/workflows/claims.yml"
STARTER = "claims/agreement.yaml"
UNKNOWN = "FILL-ME-IN"
FILES = {
    "conftest.py": "conftest.py.txt",
    "pytest.toml": "pytest.toml",
    ".gitignore": "gitignore",
    STARTER: "agreement.yaml",
    "claims/agreement.csv": "agreement.csv",
    WORKFLOW: "workflow.yml",
}
# pytest reads one of these, and a new pytest.toml would come before it.
_OTHER_CONFIGS = (
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="made if it does not exist")
    parser.add_argument("--shipped", action="store_true", help="copy the shipped claims too")


def run(options: argparse.Namespace) -> int:
    root: Path = options.folder
    if root.exists() and not root.is_dir():
        raise ClaimtestError(f"{root} is a file; name a folder for the workspace")
    wanted = requirement(distribution("claimtest").read_text("direct_url.json"))
    contents = {name: (TEMPLATES / template).read_bytes() for name, template in FILES.items()}
    contents[WORKFLOW] = contents[WORKFLOW].replace(b"<requirement>", json.dumps(wanted).encode())
    if any((root / name).exists() for name in _OTHER_CONFIGS):
        del contents["pytest.toml"]
    written = {name: create(root / name, content) for name, content in contents.items()}
    for name, is_new in written.items():
        print(f"wrote {root / name}" if is_new else f"kept  {root / name}, which was there")
    if options.shipped:
        print(f"wrote {counted(_copy_shipped(root), 'shipped file')} under {root / 'claims'}")
    if not opts_in(root / "conftest.py"):
        print(f'\nAdd this line to {root / "conftest.py"}:\n  pytest_plugins = ["{PLUGIN}"]')
    if written[WORKFLOW] and wanted == UNKNOWN:
        print(
            "\nThis claimtest did not come from an address that CI can reach. Before you push, set"
            f"\nCLAIMTEST_REQUIREMENT in {root / WORKFLOW}."
        )
    print(f"\nRun the first claim on GPT-2 (0.5 GB to download):\n  {_command(root)}")
    return 0


def _command(root: Path) -> str:
    run = f"pytest {STARTER} -m gpt2"
    place = f"./{root}" if str(root).startswith("-") else str(root)
    return run if root.resolve() == Path.cwd() else f"cd {shlex.quote(place)} && {run}"


def _copy_shipped(root: Path) -> int:
    """Audits and cards need no copy: a workspace sees the shipped ones."""
    files = [file for file in (SHIPPED / "claims").rglob("*") if file.is_file()]
    return sum(create(root / file.relative_to(SHIPPED), file.read_bytes()) for file in files)


def requirement(direct_url: str | None) -> str:
    """What installs this same copy on another machine, from the record that pip keeps of it."""
    origin = json.loads(direct_url or "{}")
    address = urlsplit(origin.get("url", ""))
    # A query can hold a token, and the workflow is committed.
    if address.scheme in ("", "file") or address.query:
        return UNKNOWN
    if address.scheme != "ssh":
        address = address._replace(netloc=address.netloc.rpartition("@")[2])
    url = address.geturl()
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return f"claimtest @ {url}"
