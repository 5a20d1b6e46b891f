import os
import socket

import pytest
import torch
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from claimtest.engine.tree import kept_passes
from planted import FAMILIES, tiny_model

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# Tiny models gain nothing from threads, and several workers' threads would fight for the cores.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)
threadpool_limits(1)


@pytest.fixture(scope="session", autouse=True)
def _own_store(tmp_path_factory):
    """No test reads or fills the user's store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "CLAIMTEST_STORE", str(tmp_path_factory.mktemp("store")))
        yield


@pytest.fixture(autouse=True)
def _no_kept_passes():
    """One that another test left would round differently."""
    kept_passes.forget()


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*args, **kwargs):
        raise AssertionError("the network was used")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


@pytest.fixture(scope="session", params=FAMILIES)
def tiny(request, _own_store):
    """A `Model` of each of the five families."""
    return tiny_model(request.param)


@pytest.fixture
def new_workspace(tmp_path, monkeypatch, capsys):
    """The working folder is one that `claimtest init` made. What it registers is forgotten."""
    from claimtest.cli import main
    from claimtest.measures.base import MEASURES

    assert MEASURES  # Imports the shipped measures, which must outlive the copy.
    monkeypatch.setattr(MEASURES, "_entries", dict(MEASURES._entries))
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    main(["init", "."])
    capsys.readouterr()
    return tmp_path
