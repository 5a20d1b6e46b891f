import os

import psutil
import pytest
import torch

from claimtest.models.runtime import Runtime
from claimtest.plugin import workers


def test_two_workers_give_a_serial_runs_evidence_and_each_keeps_to_its_model(lab):
    lab.claim("a", audits="[untrained]")
    lab.claim("b", threshold=50)
    models = "-m", "tiny-gpt2 or tiny-gemma"
    lab.run(*models, "--evidence=serial")
    result = lab.run(*models, "-n", "2", "-v", "--store=apart")
    result.assert_outcomes(passed=6)

    def timeless(rows):
        return [row | {"finished": None, "seconds": None} for row in rows]

    assert timeless(lab.rows()) == timeless(lab.rows("serial"))
    lines = [line for line in result.outlines if line.startswith("[gw")]
    assert len({(line[:5], "tiny-gpt2" in line) for line in lines}) == 2


def test_with_more_workers_than_models_a_claim_stays_with_its_audits():
    ids = ["claims/a.yaml::gpt2", "claims/a.yaml::gpt2[untrained]", "claims/b.yaml::gpt2"]
    assert len({workers.scope(each, by_model=False) for each in ids}) == 2
    assert len({workers.scope(each, by_model=True) for each in ids}) == 1


def test_workers_on_one_host_divide_its_cores(monkeypatch):
    limits = []
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr("threadpoolctl.threadpool_limits", limits.append)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: range(16), raising=False)
    assert workers.take_share({workers.PLACE: (2, 4)}) == 2
    assert (limits, os.environ["OMP_NUM_THREADS"]) == ([4], "4")


@pytest.mark.parametrize(
    ("wanted", "worker", "device"),
    [(None, None, "cuda"), (None, 1, "cuda:1"), ("cuda", 2, "cuda:0"), ("cuda:1", 0, "cuda:1")],
)
def test_workers_take_the_gpus_in_turn(monkeypatch, wanted, worker, device):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 2)
    assert Runtime(wanted_device=wanted, worker=worker).device == device


def test_a_model_too_large_for_one_gpu_is_spread_over_several(monkeypatch):
    runtime = Runtime()
    vars(runtime)["device"] = "cuda"
    monkeypatch.setattr("claimtest.models.loading.bytes_free", lambda device: 10)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert runtime.make_room("big", 8, divisible=True) == "cuda"
    assert runtime.make_room("big", 15, divisible=True) == "auto"
