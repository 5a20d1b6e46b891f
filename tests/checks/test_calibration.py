import numpy as np
import pytest

from checks import coin_flips
from checks.calibration import LIMIT, false_support, rank_rates, simulate, supported
from checks.studies import NOISES, STUDIES
from claimtest.cli.catalogue import family
from claimtest.measures.base import MEASURES
from planted import tiny_model


@pytest.mark.parametrize(
    ("name", "n", "trials"),
    [
        ("mean", 10, 2000),
        ("seeds", 3, 2000),
        ("halves", 5, 1500),
        ("correlation of 0.9", 5, 500),
        ("macro-F1 of 0.9", 5, 200),
        ("share of 0.9", 10, 300),
        ("peak, mirrored", 10, 300),
    ],
)
def test_a_truth_on_the_threshold_is_seldom_supported_even_with_skewed_groups(name, n, trials):
    study = STUDIES[name]
    assert false_support(study, simulate(study, NOISES["exponential"], n, trials)) <= LIMIT


def test_an_effect_of_one_standard_deviation_is_mostly_found_with_twenty_groups():
    assert supported(simulate(STUDIES["mean"], NOISES["normal"], 20, 200), above=-1) > 0.8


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
