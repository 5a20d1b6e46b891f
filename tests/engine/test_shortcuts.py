"""Work that is left out changes no result."""

import weakref

import numpy as np
import pytest
import torch

import claimtest
import hooked
from claimtest import Edit, Intervention, Read, Table
from claimtest.engine import plain
from claimtest.engine.model import Model
from claimtest.engine.readout import log_chances
from claimtest.engine.tree import branches, passes
from claimtest.models import network
from claimtest.models.runtime import Runtime
from claimtest.store import Store
from planted import tiny_model

CELLS = [
    {
        "prompt": "Then Ann and Bob left so Bob ran to",
        "other": "Then Ann and Bob left so Ann ran to",
    },
    {"prompt": "Once Cy met Di so Di left", "other": "Once Di met Cy so Di left"},
    {"prompt": "So Ed ran to", "other": "So Ed ran to"},
]
CELLS = [each | {"lead": "Ann and", "competitor": "Bob"} for each in CELLS]
TABLE = Table.of("late", CELLS)


def test_log_chances_from_slices_of_the_vocabulary_are_the_models_own(tiny, monkeypatch):
    monkeypatch.setattr(network, "COLUMNS", 37)
    monkeypatch.setattr("claimtest.engine.readout.ROWS", 2)
    found, ids = hooked.run(tiny.name, [5, 6, 7, 8, 9]), np.array([[0, 36, 37, 296, 1023]] * 5)
    ours = log_chances(tiny.network, found[7, "block"][:, 0], ids)
    torch.testing.assert_close(ours, found["logits"].log_softmax(-1)[:, ids[0]], atol=1e-4, rtol=0)


def test_columns_that_a_model_drops_after_its_head_have_no_chance():
    network = Model("tiny", tiny_model().card, Runtime(wanted_device="cpu")).network
    network.module.register_forward_hook(lambda _, __, out: type(out)(logits=out.logits[..., :900]))
    found = hooked.run("tiny-gpt2", [5, 6, 7])
    ours = log_chances(network, found[7, "block"][:, 0], np.array([[4]] * 3))
    torch.testing.assert_close(
        ours, found["logits"][:, :900].log_softmax(-1)[:, 4:5], atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("background", [[], [{"layers": 0, "positions": 2, "scale": 3}]])
def test_a_patch_runs_from_the_first_token_that_can_change(tiny, background, monkeypatch):
    model, firsts = tiny.reading(TABLE), set()
    edit = {"heads": ["L1H2", "L4H0"], "set": {"from": "other"}}
    rows = [hooked.Row(tiny.name, model.tokenizer, each) for each in CELLS]
    metric = {"name": "logit-difference"}
    expected = [
        hooked.metric_of(metric, r, rows, edits=[edit], background=background) for r in rows
    ]
    grow = branches.Branches.grown

    def spying(self, done, cases, shared):
        if self.start == 1 and len(self.prompts) > 1:
            firsts.update(self.first[cases].tolist())
        return grow(self, done, cases, shared)

    monkeypatch.setattr(branches.Branches, "grown", spying)
    found = claimtest.effect(model, TABLE, edit, background=background).rows["after"]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    bos = len(rows[2].prompt) - 4
    assert firsts == ({1 + bos, 2} if background else {6 + bos, 1 + bos, 3 + bos})


def test_a_check_that_has_passed_is_not_made_in_the_next_process(tmp_path, monkeypatch):
    made, alone = [], plain.alone
    monkeypatch.setattr(passes, "alone", lambda *given: made.append(1) or alone(*given))
    edit, counts = Intervention([Edit(2, claimtest.add(np.ones(32)))]), []
    for length, dtype in (9, "float32"), (9, "float32"), (12, "float32"), (9, "float64"):
        model = Model("tiny", tiny_model().card, Runtime(Store(tmp_path), "cpu", dtype))
        model.intervene([[3, 4], [*range(length)]], [edit], Read([5]))
        counts.append(len(made))
    assert counts == [1, 1, 2, 3]


def test_running_out_of_memory_frees_other_models_before_it_shrinks_the_packs(monkeypatch):
    model, read_states = (
        Model("tiny", tiny_model().card, Runtime(wanted_device="cpu")),
        passes.read_states,
    )
    twin, prompts = weakref.ref(model.untrained(0).network), [[3, 4, 5], [6, 7]]
    expected, budget = model.capture(prompts, Read([2])), model.network.budget

    def cramped(*given):
        if twin() is not None:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return read_states(*given)

    monkeypatch.setattr(passes, "read_states", cramped)
    np.testing.assert_allclose(model.capture(prompts, Read([2])), expected, atol=1e-5)
    assert (twin(), model.network.budget) == (None, budget)


def test_float64_on_mps_is_refused():
    with pytest.raises(claimtest.ClaimtestError, match="MPS has no float64"):
        _ = Runtime(wanted_device="mps", dtype="float64").device
