import pytest

from claimtest.report.baseline import Baseline
from report.rows import audit, claim, evidence

BASELINE = Baseline(evidence(claim(), audit()))


def test_a_row_matches_whatever_its_numbers_and_machine():
    row = claim(statistics={}, provenance={"device": "cuda", "claim_digest": "reworded"})
    assert BASELINE.match(row) == claim()
    assert BASELINE.change(row) is None


@pytest.mark.parametrize(
    "row",
    [
        claim(claim="other"),
        claim(model="pythia"),
        claim(scale="full"),
        claim(thresholds={"ratio": {"above": 1}}),
        claim(given={"slope": {"below": 0}}),
        claim(provenance={"data_digest": "other"}),
        audit("other"),
        audit(expect="holds"),
    ],
)
def test_a_different_question_has_no_match(row):
    assert BASELINE.match(row) is None


def test_a_changed_verdict_is_told_only_for_a_match():
    assert "from supported to refuted" in BASELINE.change(claim(verdict="refuted"))
    assert BASELINE.change(claim(verdict="refuted", scale="full")) is None


@pytest.mark.parametrize("model", ["gpt2", "not-in-the-baseline"])
def test_a_moved_threshold_is_told_once_on_any_model(model):
    change = BASELINE.change(claim(model=model, thresholds={"ratio": {"above": 0}}))
    assert change == 'The thresholds moved from "ratio above 1.25" to "ratio above 0".'


def test_a_new_precondition_or_expectation_is_told_too():
    assert '"none" to "slope below 0"' in BASELINE.change(claim(given={"slope": {"below": 0}}))
    assert '"halves" to "holds"' in BASELINE.change(audit(expect="holds"))


def test_other_data_are_a_move_and_a_parameter_that_came_with_a_release_is_not():
    made = {"data": "a.csv", "data_digest": "a", "rows": 4}
    baseline = Baseline(evidence(claim(provenance=made, measure={"name": "m"})))
    newer = claim(provenance=made, measure={"name": "m", "added": 1})
    assert baseline.moves(newer) == []
    other = claim(provenance=made | {"data_digest": "b", "rows": 5}, measure={"name": "m"})
    assert baseline.moves(other) == ["The data changed from a.csv (4 rows) to a.csv (5 rows)."]
