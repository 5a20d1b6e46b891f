import numpy as np
import pytest

from claimtest.errors import Undecidable
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation import early_prediction as early
from claimtest.studies.trajectory.observation.dominance_probe import Dominance
from planted import claim_verdict, tiny_model
from planted_margins import GRAPHS, LEVEL, WIDTH, late, noise, turning, with_margins

TARGETS = ["dominance", "class"]


def test_the_steps_sum_to_the_shift():
    table = GRAPHS.take(range(24))
    trial = Trial(tiny_model().reading(table), table)
    params = early.EarlyParams(signal="margin", span="all-layers")
    dominance = Dominance.of(trial, params)
    (features,) = early.candidates(trial, params, dominance).values()
    shift = dominance.margins.shift
    assert shift[:, :1] + features[:, :7].cumsum(axis=1) == pytest.approx(shift[:, 1:])
    assert features[:, 7] == pytest.approx(shift[:, -1] - shift[:, 0])


def test_any_running_sum_predicts_its_own_dominance_score():
    model = with_margins(np.c_[0 * LEVEL, noise(11).cumsum(axis=1)])
    assert claim_verdict("trajectory/steps-give-dominance", model, GRAPHS) == "supported"
    assert claim_verdict("trajectory/steps-give-class", model, GRAPHS) == "refuted"


@pytest.mark.parametrize("target", TARGETS)
def test_early_steps_are_supported_only_if_they_carry_the_signal(target):
    claim = f"trajectory/early-steps-give-{target}"
    hinted = late(LEVEL) + np.outer(LEVEL, np.arange(12) == 2)
    assert claim_verdict(claim, with_margins(hinted), GRAPHS) == "supported"
    assert claim_verdict(claim, with_margins(late(noise(1))), GRAPHS) != "supported"


@pytest.mark.parametrize("target", TARGETS)
def test_the_early_readback_is_supported_only_if_its_steps_carry_the_signal(target):
    claim = f"trajectory/early-readback-gives-{target}"
    states = turning(0.7 + 0.6 * LEVEL)
    assert claim_verdict(claim, with_margins(late(LEVEL), states), GRAPHS) == "supported"
    states[:, :8] = noise(8, WIDTH)
    assert claim_verdict(claim, with_margins(late(LEVEL), states), GRAPHS) == "refuted"


def test_the_windows_are_the_papers_on_qwen_and_stop_before_the_decision():
    assert list(early.windows(28, 19).values()) == [range(7), range(7, 15), range(18)]
    assert list(early.windows(28, 5)) == ["layers 0..4"]
    with pytest.raises(Undecidable, match="before the decision"):
        early.windows(28, 1)
