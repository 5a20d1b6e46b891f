import pytest

from planted import claim_verdict, measure
from planted_margins import GRAPHS, LEVEL, WIDTH, late, noise, offset, turning, with_margins

IN_THE_MEAN = with_margins(late(LEVEL), offset(LEVEL))
IN_THE_FLOW = with_margins(late(LEVEL), turning(0.7 + 0.6 * LEVEL))


@pytest.mark.parametrize(
    "claim",
    [
        "hidden-mean-gives-dominance",
        "hidden-mean-gives-class",
        "hidden-beats-readback-on-dominance",
        "hidden-beats-readback-on-class",
    ],
)
def test_a_mean_state_is_supported_only_if_the_signal_is_in_it(claim):
    assert claim_verdict(f"trajectory/{claim}", IN_THE_MEAN, GRAPHS) == "supported"
    assert claim_verdict(f"trajectory/{claim}", IN_THE_FLOW, GRAPHS) == "refuted"


def test_a_readback_flow_is_supported_only_if_the_signal_is_in_it():
    claim, nothing = "trajectory/readback-flow-gives-class", noise(12, WIDTH)
    assert claim_verdict(claim, IN_THE_FLOW, GRAPHS) == "supported"
    assert claim_verdict(claim, with_margins(late(LEVEL), nothing), GRAPHS) == "refuted"


def test_permuted_rows_tie_and_rows_that_ignore_the_state_do_not():
    claim = "trajectory/permuted-rows-same-flow"
    assert claim_verdict(claim, IN_THE_FLOW, GRAPHS) == "supported"
    assert claim_verdict(claim, IN_THE_FLOW, GRAPHS, rival={"head": "random-k"}) == "refuted"


def test_at_matched_width_the_advantage_follows_the_signal():
    settings = {"components": 2, "earlier_only": True, "top_k": 20, "proxy": {"layers": "pre"}}
    ahead, behind = (
        measure("proxy-contest", model, GRAPHS, **settings).statistics["f1_advantage"].value
        for model in (IN_THE_MEAN, IN_THE_FLOW)
    )
    assert ahead > 0.2
    assert behind < -0.2
