import numpy as np
import pytest

from planted import claim_verdict, measure
from planted_margins import GRAPHS, LEVEL, WIDTH, late, noise, offset, turning, with_margins

ADDS, ADDS_MORE = "trajectory/hidden-adds-to-margins", "trajectory/hidden-adds-more-than-readback"


@pytest.mark.parametrize("claim", [ADDS, ADDS_MORE])
def test_earlier_states_that_carry_the_signal_are_supported(claim):
    model = with_margins(late(LEVEL), offset(LEVEL))
    assert claim_verdict(claim, model, GRAPHS, earlier_only=True, fitted="in-fold") == "supported"


def test_noise_gains_from_the_decision_window_and_nothing_from_earlier_layers():
    model = with_margins(noise(12), noise(12, WIDTH))
    assert claim_verdict(ADDS, model, GRAPHS) == "supported"
    assert claim_verdict(ADDS, model, GRAPHS, earlier_only=True) == "refuted"


def test_a_signal_in_the_flow_refutes_the_advantage():
    model = with_margins(late(LEVEL), turning(0.7 + 0.6 * LEVEL))
    assert claim_verdict(ADDS_MORE, model, GRAPHS, earlier_only=True) == "refuted"


def test_what_the_margins_already_say_is_no_gain():
    model = with_margins(np.tile(LEVEL[:, None], 12) + 0.05 * noise(12), offset(LEVEL))
    found = measure("proxy-gain", model, GRAPHS, top_k=20).statistics
    assert [found[name].value for name in ("dominance_gain", "f1_gain")] == pytest.approx(
        [0, 0], abs=0.01
    )
