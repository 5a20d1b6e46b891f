"""What a branch leaves out changes no result: the plain executor is the reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claimtest
from claimtest import Edit, Intervention, Read, Table
from claimtest.engine import plain
from claimtest.engine.changes import add, by_prompt, scale
from claimtest.engine.requests import LabelledEdit
from claimtest.engine.tree import branches
from claimtest.engine.variants import joined
from planted import tiny_model

PROMPTS = [[5, 6, 7, 8, 9], [5, 6, 3]]
SITES = ["heads", "attention", "neurons", "mlp", "block", "query"]


def as_plain(model, prompts, intervention, read):
    work = prompts, [intervention], read
    found, expected = model.intervene(*work), plain.intervene(model.network, *work)
    assert model.network.mode == "tree"
    np.testing.assert_allclose(found, expected, atol=3e-4, rtol=1e-4)


@pytest.fixture
def rows_run(monkeypatch):
    """The size of each branch, the engine's checks apart."""
    sizes, branch = [], branches.branch

    def spying(trunk, *given):
        tree, copied = branch(trunk, *given)
        sizes.extend([len(tree.ids)] * (len(trunk.paths) > 1))
        return tree, copied

    monkeypatch.setattr(branches, "branch", spying)
    return sizes


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from([2, 3]), st.sampled_from(SITES)), min_size=1, max_size=2),
    st.sampled_from([3, 5]),
    st.sampled_from(SITES),
    st.sampled_from([-1, slice(None)]),
)
def test_edits_and_reads_at_any_site_of_the_first_block(tiny, places, layer, site, positions):
    edits = [Edit(block, scale(-2), slice(1, None), own) for block, own in places]
    as_plain(tiny, PROMPTS, Intervention(edits), Read([layer], positions, site))


@pytest.mark.parametrize(
    ("site", "run"), [("query", "qkv up"), ("heads", "up"), ("attention", "up"), ("mlp", "")]
)
def test_what_comes_before_the_first_edit_in_its_block_is_not_run(site, run):
    model, calls = tiny_model(), []
    block, work = model.network.blocks[2], [Intervention([Edit(2, scale(0), site=site)])]
    model.intervene(PROMPTS, work, Read([5]))  # The engine's checks.
    with (
        block.attn.c_attn.register_forward_hook(lambda *_: calls.append("qkv")),
        block.mlp.c_fc.register_forward_hook(lambda *_: calls.append("up")),
    ):
        model.intervene(PROMPTS, work, Read([5]))
    assert calls == ["qkv", "up", *run.split()]


@given(st.data())
@settings(max_examples=20)
def test_cases_share_a_start_only_where_their_tokens_edits_and_labels_agree(tiny, data):
    def some(values, size):
        return np.array(data.draw(st.lists(values, min_size=size, max_size=size)))

    prompts = [[4, *some(st.integers(5, 6), size).tolist()] for size in (4, 4, 4, 2, 3, 4)]
    real = np.arange(5) < np.array([*map(len, prompts)])[:, None]
    kinds, variants = some(st.integers(0, 1), 6), []
    for block in 1, 1, 2:
        pushes = np.random.default_rng(len(variants)).normal(size=(2, 32))
        mask = real & some(st.sampled_from([True, True, True, False]), 30).reshape(6, 5)
        change = add(by_prompt(pushes, kinds))
        variants.append([LabelledEdit(block, change, mask, "block", [kinds[:, None]])])
    read = Read([4], data.draw(st.sampled_from([-1, 1, slice(None)])))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiny.network, "budget", data.draw(st.sampled_from([7, 1024])))
        as_plain(tiny, prompts, joined(variants, 6), read)


ROWS = [
    {"prompt": f"Read this and say who {name} met", "other": f"So read and say who {name} met now"}
    | {"lead": "Ann", "competitor": "Bob"}
    for name in ("Cy", "Di", "Ed", "Flo")
]


@pytest.mark.parametrize(
    ("operation", "rows"),
    [({"set": "mean"}, 13), ({"scale": 2}, 13), ({"noise": 1}, 28), ({"set": "resample"}, 28)],
)
def test_a_templates_start_is_run_once_unless_each_row_has_its_own_edit(operation, rows, rows_run):
    table = Table.of("shared", [row | {"group": number} for number, row in enumerate(ROWS)])
    claimtest.effect(tiny_model(), table, {"heads": "L3H2", **operation})
    assert max(rows_run) == rows
