import re

import numpy as np
import pytest

import hooked
from by_hand import errands
from checks.tiny_configs import tiny_settings
from claimtest import ClaimtestError, Place, PlaceEdit, Undecidable
from claimtest.language.places import Unit, other_units
from planted import architecture, measure, tiny_model

TABLE = errands()


def drawn(count, place):
    return place.others(tiny_model(), count, np.random.default_rng(0))


def test_reading_a_place_gives_the_stock_models_states(tiny):
    model = tiny.reading(TABLE)
    runs = [hooked.run(tiny.name, ids) for ids in model.encode(TABLE)]

    def same(place, *units, at=-1):
        expected = [[run[block, site][at, number] for block, site, number in units] for run in runs]
        found = model.read(TABLE, Place(**place))
        np.testing.assert_allclose(found.reshape(8, -1), np.reshape(expected, (8, -1)), atol=1e-4)
        return found.shape

    assert same({"layers": [-1, 2]}, (2, "block", 0), (7, "block", 0)) == (8, 2, 32)
    assert same({"site": "embedding", "positions": 1}, (0, "embedding", 0), at=1) == (8, 1, 32)
    assert same({"heads": ["L3H1", "L0H2"], "site": "key"}, (0, "key", 2), (3, "key", 1)) == (
        8,
        2,
        8,
    )
    assert same({"neurons": "L5N63"}, (5, "neurons", 63)) == (8, 1)

    every = model.read(TABLE, Place(layers=4, positions="all"))
    for own, run in zip(every, runs, strict=True):
        np.testing.assert_allclose(own[: len(run["logits"])], run[4, "block"], atol=1e-4)
        assert np.isnan(own[len(run["logits"]) :]).all()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"heads": "9.9"}, '"9.9" names no head'),
        ({"heads": "L1H1", "layers": 1}, 'either "heads" or "layers"'),
        ({"heads": "L1H1", "site": "mlp"}, '"site: mlp" does not go with "heads"'),
        ({"heads": "L1H1", "neurons": "L1N1"}, '"neurons" does not go with "heads"'),
        ({"site": "embedding", "layers": 0}, 'takes no "layers"'),
        ({"site": "mpl"}, 'unknown site "mpl"'),
        ({"heads": "all", "except": ["L1N1"]}, "names no head"),
        ({"layer": 1}, 'did you mean "layers"'),
        ({"positions": {"of": "name", "ofset": 1}}, 'did you mean "offset"'),
    ],
)
def test_a_place_that_makes_no_sense_says_why(settings, said):
    with pytest.raises(ClaimtestError, match=re.escape(said)):
        Place(**settings)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"heads": "L9H9"}, r"8 blocks of 4 heads.*override: \{tiny: \{measure"),
        ({"neurons": "L1N64"}, "8 blocks of 64 neurons"),
        ({"heads": "all", "layers": 1, "except": "L2H0"}, "which the place does not hold"),
        ({"layers": 1, "except": [1]}, "leaves nothing"),
    ],
)
def test_a_unit_that_the_model_or_the_place_lacks_is_refused(settings, said):
    with pytest.raises(ClaimtestError, match=said):
        tiny_model().read("a b", Place(**settings))


def test_random_units_are_distinct_and_never_the_named_ones():
    alone = [each.units(tiny_model())[0].name for each in drawn(50, Place(heads="L1H1"))]
    assert (len(set(alone)), "L1H1" in alone) == (31, False)
    pool = [Unit(block, "heads", head) for block in range(3) for head in range(3)]
    sets = other_units(pool[:3], pool, 50, np.random.default_rng(0))
    assert len(set(map(frozenset, sets))) == 20
    assert {unit.block for units in sets for unit in units} == {1, 2}


def test_with_except_other_units_are_spared_at_the_same_positions():
    place = Place(heads="all", except_={"L1H1": "last", "L2H0": 0})
    for other in drawn(20, place):
        spared = other.spared(tiny_model())
        assert list(spared.values()) == ["last", 0]
        assert not {unit.name for unit in spared} & {"L1H1", "L2H0"}
        assert len(other.units(tiny_model())) == 32


def test_random_neurons_come_from_the_same_blocks_and_random_senders_have_a_path():
    others = drawn(30, Place(neurons=["L3N1", "L3N9"]))
    assert {unit.block for each in others for unit in each.units(tiny_model())} == {3}
    others = drawn(30, PlaceEdit(heads="L1H1", set="zero", into={"heads": "L6H0"}))
    assert {each.units(tiny_model())[0].block for each in others} == set(range(6))


def test_too_few_other_components_cannot_give_a_rank():
    with pytest.raises(Undecidable, match="only 7 such"):
        drawn(50, Place(layers=3))


def test_only_blocks_that_have_heads_give_random_ones_or_appear_in_a_map():
    sizes = {"vocab_size": 512, "num_attention_heads": 8}
    hybrid = architecture("qwen3_5_text", **tiny_settings("qwen3_5_text") | sizes)
    others = Place(heads=["L1H2", "L3H0", "L3H1"]).others(hybrid, 19, np.random.default_rng(0))
    assert {unit.block for each in others for unit in each.units(hybrid)} == {1, 3}
    heat = measure("ablation", hybrid, TABLE, heads="L1H0", map=True, attention="frozen")
    assert [None in row for row in heat.figures[1].values] == [True, False, True, False]


def test_an_architecture_with_its_own_attention_gives_weights_but_no_queries():
    bloom = architecture("bloom", hidden_size=32, n_layer=3, n_head=4)
    metric = {"name": "attention", "heads": "L1H2", "to": "all"}
    np.testing.assert_allclose(measure("score", bloom, TABLE, metric=metric).rows["score"], 1, 1e-5)
    with pytest.raises(ClaimtestError, match="cannot reach the queries"):
        bloom.read("a b", Place(heads="L1H2", site="query"))
