import numpy as np
import pytest

from checks import coin_flips
from checks.calibration import LIMIT, false_refutation, false_support, power, rank_rates
from checks.studies import NOISES, STUDIES
from claimtest.cli.catalogue import family
from claimtest.measures.base import MEASURES
from claimtest.stats.looks import looks
from planted import tiny_model


@pytest.mark.parametrize(
    ("name", "first", "cap", "trials"),
    [
        ("mean", 10, 10, 1000),
        ("mean", 16, 128, 300),
        ("mean, unequal groups", 10, 10, 1000),
        ("seeds", 3, 12, 500),
        ("correlation of 0.9", 10, 10, 600),
        ("macro-F1 of 0.9", 5, 5, 400),
        ("share of 0.9", 10, 10, 400),
        ("two shares, 1 in 10 differs", 10, 10, 400),
        ("bounded mean, 1 in 10 differs", 10, 10, 400),
        ("count", 10, 10, 500),
        ("peak, mirrored", 10, 10, 800),
        ("rising score", 16, 128, 300),
    ],
)
def test_a_truth_on_the_threshold_is_seldom_supported_even_with_skewed_groups(
    name, first, cap, trials
):
    assert false_support(STUDIES[name], NOISES["exponential"], looks(first, cap), trials) <= LIMIT


def test_five_requirements_on_their_thresholds_are_seldom_refuted():
    assert false_refutation(STUDIES["mean"], NOISES["normal"], looks(10, 10), 5) <= LIMIT


def test_a_lead_of_one_standard_deviation_is_mostly_found_with_ten_groups():
    assert power(STUDIES["mean"], looks(10, 10), 2000) >= 0.65


def test_looks_nearly_always_find_a_lead_of_half_a_standard_deviation():
    assert power(STUDIES["mean"], looks(16, 128), 200, 0.5) >= 0.95


@pytest.mark.parametrize(("draws", "rates"), [(20, (1 / 21, 1 / 21)), (39, (1 / 40, 2 / 40))])
def test_a_null_value_outranks_its_draws_only_as_often_as_its_rank_allows(draws, rates):
    assert rank_rates(NOISES["normal"], draws, 0) == pytest.approx(rates)


def test_every_general_measure_that_reads_labels_is_calibrated():
    general = [each for each in MEASURES.values() if family(each) == "general"]
    assert {each.name for each in general if "label" in each.params.model_fields} == {
        *coin_flips.READERS
    }


@pytest.mark.parametrize("design", coin_flips.DESIGNS)
def test_a_vector_fitted_to_coin_flips_is_seldom_supported(design):
    model = tiny_model("tiny-llama").reading(coin_flips.flipped_table(np.random.default_rng(0), ""))
    assert max(coin_flips.supports(model, "steering", design, 20).values()) <= 2
