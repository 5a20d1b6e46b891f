import numpy as np
import pytest

from claimtest.data.table import Table
from planted import measure, planted_model, verdict

TABLE = Table.of("t", [{"prompt": f"row {n}"} for n in range(40)])
RNG = np.random.default_rng(0)
STATES = RNG.standard_normal((40, 7, 200))


def compared(other, own=STATES, **params):
    model, other = planted_model(TABLE, own), planted_model(TABLE, other)
    return measure("representation-similarity", model, TABLE, other=other, **params)


def test_a_rotated_copy_is_alike_until_its_prompts_are_mismatched():
    rotated = 5 * STATES @ np.linalg.qr(RNG.standard_normal((200, 200)))[0] + 100
    assert compared(rotated).statistics["cka"].value == pytest.approx(1)
    assert verdict(compared(rotated), cka={"above": 0.8}) == "supported"
    assert verdict(compared(rotated, prompts="mismatched"), cka={"above": 0.2}) == "refuted"


def test_late_layers_that_are_replaced_diverge():
    other = STATES.copy()
    other[:, 4:] = RNG.standard_normal((40, 3, 200))
    assert verdict(compared(other), divergence={"above": 0.8}) == "supported"


def test_a_shallower_model_is_matched_by_share_of_depth():
    found = compared(STATES, own=STATES[:, ::3])
    assert found.statistics["cka"].value == pytest.approx(1)


def test_one_large_shared_coordinate_decides_unless_standardised():
    own, other = STATES.copy(), RNG.standard_normal(STATES.shape)
    own[..., 0] = other[..., 0] = 100 * STATES[..., 0]
    assert verdict(compared(other, own), cka={"above": 0.9}) == "supported"
    assert verdict(compared(other, own, standardise=True), cka={"above": 0.9}) == "refuted"
