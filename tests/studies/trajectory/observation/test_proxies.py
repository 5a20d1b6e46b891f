import numpy as np
import pytest

from claimtest.errors import Undecidable
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation.proxies import ProxyParams, flow, window
from planted import planted_model
from planted_margins import GRAPHS, noise


def test_a_flow_holds_each_steps_cosine_distance_and_length_and_four_summaries():
    points = np.array([[[3.0, 0], [0, 4], [0, 8]]])
    assert flow(points, lengths=False)[0] == pytest.approx([1, 0, 0.5, 1, 1, 0.5])
    assert flow(points, lengths=True)[0] == pytest.approx([1, 0, 5, 4, 2.5, 10, 5, 4.25**0.5])
    with pytest.raises(Undecidable, match="two or more layers"):
        flow(points[:, :1], lengths=False)


def test_earlier_windows_stop_before_the_decision_window():
    trial = Trial(planted_model(GRAPHS, noise(12, 2)), GRAPHS)
    assert window(trial, ProxyParams(), "precursor") == [7, 8]
    assert window(trial, ProxyParams(earlier_only=True), "precursor") == [7]
    assert window(trial, ProxyParams(earlier_only=True), "late-decision") == [3, 4, 5, 6, 7]
