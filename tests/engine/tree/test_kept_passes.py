"""Work that resumes from a kept pass gives what the plain executor gives."""

from itertools import count

import numpy as np
import pytest
import torch

import claimtest
import planted
from claimtest.engine import plain
from claimtest.engine.changes import add, by_case, scale, skip
from claimtest.engine.model import Model
from claimtest.engine.requests import NO_EDITS, Edit, Intervention, Read
from claimtest.engine.tree import kept_passes, passes
from claimtest.engine.tree.branches import Branches
from claimtest.models.runtime import Runtime
from claimtest.store import Store

RNG = np.random.default_rng(0)
PROMPTS = [[7, 8, *RNG.integers(2, 99, size).tolist()] for size in (1, 9, 4, 12, 3, 6)]
SOME = [PROMPTS[4], PROMPTS[1], PROMPTS[3]]
EVERY_LAYER = Read(range(8))


def tiny_model(name="tiny-gpt2", store=None):
    """Other tests leave transformers' own hooks on the models that they share."""
    return Model(name, planted.tiny_model(name).card, Runtime(store or Store(), "cpu"))


@pytest.fixture(params=planted.FAMILIES)
def tiny(request):
    return tiny_model(request.param)


@pytest.fixture(autouse=True)
def unedited(monkeypatch):
    """The prompts of each unedited pass since the last was cleared, the engine's checks apart."""
    checked, seen = passes.Passes._checked, []

    def spying(self, done, slots):
        seen.extend(self.prompts[member] for member in done.members)
        return checked(self, done, slots)

    monkeypatch.setattr(passes.Passes, "_checked", spying)
    return seen


@pytest.fixture
def run_again(unedited):
    def run_again(model, prompts=SOME, block=3, layers=(3, 7), positions=-1, site="block"):
        push = add(by_case(RNG.normal(size=(4, model.shape.width))))
        edits = [Edit(block, skip), Edit(block + 1, push, positions=slice(-2, None))]
        work = prompts, [Intervention(edits, np.array([2, 0, 1, 2]))], Read(layers, positions, site)
        unedited.clear()
        found = model.intervene(*work)
        np.testing.assert_allclose(
            found, plain.intervene(model.network, *work), atol=2e-4, rtol=1e-4
        )
        return sorted(unedited)

    return run_again


def test_edits_resume_from_a_kept_pass_of_several_packs(tiny, monkeypatch, run_again):
    monkeypatch.setattr(tiny.network, "budget", 12)
    tiny.capture(PROMPTS, EVERY_LAYER, keep_from=3)
    assert run_again(tiny) == run_again(tiny, block=5, layers=[6]) == []
    assert run_again(tiny, [*SOME[:2], SOME[0]]) == []
    assert run_again(tiny, layers=[6], positions=slice(None), site="mlp") == []


def test_any_edit_keeps_its_pass_and_only_new_prompts_are_run(tiny, run_again):
    assert run_again(tiny) == sorted(SOME)
    assert run_again(tiny, [*SOME[:2], [5, 6, 7]], block=0) == [[5, 6, 7]]


def test_states_are_read_from_a_kept_pass(tiny, run_again, unedited):
    run_again(tiny)
    unedited.clear()
    for read in Read([0, 6], slice(None)), Read([7]):
        expected = plain.intervene(tiny.network, SOME, [Intervention([])], read)[0]
        np.testing.assert_allclose(tiny.capture(SOME, read), expected, atol=2e-4, rtol=1e-4)
    assert unedited == []


@pytest.mark.parametrize(
    "change", [{"block": 1}, {"layers": (1, 7)}, {"positions": -2}, {"site": "mlp"}]
)
def test_what_a_kept_pass_does_not_hold_is_run_afresh(change, run_again):
    (model := tiny_model()).capture(PROMPTS, EVERY_LAYER, keep_from=3)
    assert run_again(model, **change) == sorted(SOME)


def test_no_pass_outlives_a_change_of_weights_or_serves_under_a_hook(run_again):
    model = tiny_model()
    run_again(model)
    with torch.no_grad():
        model.network.blocks[0].mlp.c_fc.weight.mul_(2)
    assert run_again(model) == sorted(SOME)
    with model.network.blocks[0].register_forward_hook(lambda _, __, states: 2 * states):
        assert run_again(model) == run_again(model) == sorted(SOME)
    assert run_again(model) == []


@pytest.mark.parametrize(("room", "kept"), [(0.5, []), (1.5, [1]), (2.5, [1, 0])])
def test_kept_passes_stay_within_the_allowance_and_the_oldest_goes_first(run_again, room, kept):
    model, sets = tiny_model(), [[[first, *prompt] for prompt in SOME] for first in (20, 21)]
    run_again(model)
    size = kept_passes.shelf_of(model.network).kept[0].size
    kept_passes.forget()
    vars(kept_passes.shelf_of(model.network)).update(room=room * size, scratch=None)
    for prompts in sets:
        run_again(model, prompts)
    assert [at for at in (1, 0) if not run_again(model, sets[at])] == kept


def test_passes_that_do_not_fit_in_memory_go_to_disk_and_leave_no_file(
    tiny, monkeypatch, tmp_path, run_again
):
    monkeypatch.setattr(kept_passes, "MOST_BYTES", 0)
    model = tiny_model(tiny.name, Store(tmp_path))
    assert (run_again(model), run_again(model, block=1)) == (sorted(SOME), [])
    assert [each.on_disk for each in kept_passes.shelf_of(model.network).kept] == [True]
    assert not [*tmp_path.glob(".pass*")]


def test_states_that_are_kept_for_reading_are_read_again_and_serve_no_edit(
    tiny, run_again, unedited
):
    read = Read([1, 7], slice(None), "heads")
    first, _ = tiny.capture(SOME, read, keep_from=NO_EDITS), unedited.clear()
    np.testing.assert_array_equal(tiny.capture(SOME, read), first)
    assert unedited == []
    assert {*kept_passes.shelf_of(tiny.network).kept[0].done.states} == {(1, "heads"), (7, "heads")}
    assert run_again(tiny, layers=[6]) == sorted(SOME)


def test_a_full_disk_only_costs_the_time(monkeypatch, run_again):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(kept_passes, "MOST_BYTES", 0)
    monkeypatch.setattr(kept_passes, "save_file", full)
    assert run_again(model := tiny_model()) == run_again(model) == sorted(SOME)


def test_a_reader_cannot_change_a_kept_pass(run_again):
    model = tiny_model()
    run_again(model)
    model.capture(SOME, Read([2], slice(None), reduce=lambda states, _: states.zero_()))
    wiping = Edit(
        2, lambda states, rows, entering: scale(1)(states.zero_(), rows, entering.zero_())
    )
    model.intervene(SOME, [Intervention([wiping])], Read([7]))
    assert run_again(model) == []


@pytest.mark.parametrize(("family", "site"), [("falcon", "mlp"), ("opt", "neurons")])
def test_states_that_a_block_overwrites_or_flattens_are_kept_as_read(family, site, unedited):
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
    model, read = planted.architecture(family, **sizes), Read([0, 1], slice(None), site)
    first, _ = model.capture(SOME, read, keep_from=NO_EDITS), unedited.clear()
    np.testing.assert_array_equal(model.capture(SOME, read), first)
    assert (model.network.mode, unedited) == ("tree", [])


@pytest.mark.parametrize("failing", ["keep", "grown"])
def test_running_out_of_memory_once_changes_no_attribution(monkeypatch, tmp_path, failing):
    rows = [{"prompt": f"So {name} ran to", "lead": "Ann", "competitor": "Bob"} for name in "ABCD"]
    owner, calls = kept_passes.Shelf if failing == "keep" else Branches, count()
    own, found = getattr(owner, failing), []

    def once(*given):
        if found and next(calls) == 1:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return own(*given)

    monkeypatch.setattr(owner, failing, once)
    for attempt in "12":
        model = tiny_model(store=Store(tmp_path / attempt))
        model.network.budget = 8
        found.append(claimtest.attribution(model, rows, {"heads": "all", "set": "zero"}, check=0))
    assert next(calls) > 1
    np.testing.assert_allclose(*(each.rows["change"] for each in found), atol=1e-4)
