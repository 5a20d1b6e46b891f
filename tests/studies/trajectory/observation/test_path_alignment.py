import numpy as np
import pytest

from claimtest.data.table import Table
from planted import claim_verdict, measure, plain_forward, planted_model

TABLE = Table.of("rows", [{"prompt": f"row {row}", "group": row // 4} for row in range(48)])
CLAIMS = ["trajectory/chord-alignment", "trajectory/short-detour", "trajectory/low-curvature"]


def drifting():
    """Each prompt moves steadily from one point to another, with a little noise."""
    rng = np.random.default_rng(0)
    start, end = rng.standard_normal((2, 48, 1, 40))
    return (
        start + np.linspace(0, 1, 10)[:, None] * (end - start) + rng.normal(0, 0.05, (48, 10, 40))
    )


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_steady_drift_is_supported(claim):
    assert claim_verdict(claim, planted_model(TABLE, drifting()), TABLE) == "supported"


@pytest.mark.parametrize("claim", CLAIMS)
def test_points_in_no_order_are_refuted(claim):
    states = np.random.default_rng(1).standard_normal((48, 10, 40))
    assert claim_verdict(claim, planted_model(TABLE, states), TABLE) == "refuted"


def test_a_matched_walk_lacks_a_planted_drift():
    model = planted_model(TABLE, drifting())
    real = measure("path-alignment", model, TABLE).statistics
    walk = measure("path-alignment", model, TABLE, path="matched-walk").statistics
    assert real["p"].value == 1 / 51
    assert walk["alignment"].value == pytest.approx(1 / 3, abs=0.05)
    assert real["alignment"].value > 2 * walk["alignment"].value


def test_alignment_equals_a_loop_over_plain_forwards(tiny):
    table, cosines = TABLE.take(range(0, 48, 8)), []
    for prompt in tiny.reading(table).encode(table):
        points = [state / np.linalg.norm(state) for state in plain_forward(tiny, prompt)[0][-1]]
        chord = points[-1] - points[0]
        for step in np.diff(points, axis=0):
            cosines.append(step @ chord / np.linalg.norm(step) / np.linalg.norm(chord))
    found = measure("path-alignment", tiny, table).statistics["alignment"]
    assert found.value == pytest.approx(np.mean(cosines), abs=1e-5)
