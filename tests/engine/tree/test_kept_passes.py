import numpy as np
import pytest

from claimtest.engine.changes import add, by_case, skip
from claimtest.engine.requests import Edit, Intervention, Read
from claimtest.engine.tree import kept_passes
from planted import tiny_model

RNG = np.random.default_rng(0)
PROMPTS = [[7, 8, *RNG.integers(2, 99, size).tolist()] for size in (1, 9, 4, 12, 3, 6)]
SOME = [PROMPTS[4], PROMPTS[1], PROMPTS[3]]


@pytest.fixture(autouse=True)
def _nothing_kept():
    kept_passes.forget()


def reran(model, prompts=SOME, block=3, layers=(3, 7)):
    """Whether the unedited pass was run again. Either way the result must be the engine's."""
    push = add(by_case(RNG.normal(size=(4, model.shape.width))))
    edits = [Edit(block, skip), Edit(block + 1, push, positions=slice(-2, None))]
    cases, read = [Intervention(edits, np.array([2, 0, 1, 2]))], Read(layers)
    calls, expected = [], model.intervene(prompts, cases, read)
    with model.network.watching(0, "mlp", calls.append):
        found = kept_passes.intervene(model.network, prompts, cases, read)
    np.testing.assert_allclose(found, expected, atol=1e-4, rtol=1e-4)
    return bool(calls)


def test_edits_resume_from_a_kept_pass_of_several_packs(tiny, monkeypatch):
    monkeypatch.setattr(tiny.network, "budget", 12)
    states = kept_passes.states_keeping(tiny.network, PROMPTS, 3)
    np.testing.assert_allclose(states, tiny.states(PROMPTS), atol=1e-4, rtol=1e-4)
    assert not reran(tiny)
    assert not reran(tiny)


@pytest.mark.parametrize(
    "change",
    [
        {"prompts": [*SOME[:2], [5, 6, 7]]},
        {"prompts": [*SOME[:2], SOME[0]]},
        {"block": 2},
        {"block": 5},
        {"layers": (1, 7)},
    ],
)
def test_what_a_kept_pass_does_not_cover_is_run_afresh(change):
    kept_passes.states_keeping(tiny_model().network, PROMPTS, 3)
    assert reran(tiny_model(), **change)


@pytest.mark.parametrize(("room", "kept"), [(0.5, []), (1.5, [4]), (2, [3, 4])])
def test_kept_passes_stay_within_the_allowance_and_the_oldest_goes_first(monkeypatch, room, kept):
    model = tiny_model()
    kept_passes.states_keeping(model.network, PROMPTS, 3)
    monkeypatch.setattr(kept_passes, "MOST_BYTES", room * kept_passes._bytes_kept())
    kept_passes.states_keeping(model.network, PROMPTS, 4)
    assert [block for block in (3, 4) if not reran(model, block=block, layers=[7])] == kept
