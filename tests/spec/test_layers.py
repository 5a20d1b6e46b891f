import pytest

from claimtest.errors import ModelError
from claimtest.spec.layers import WINDOWS, resolve_layers
from planted import WORKSPACE


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (8, [8]),
        (-1, [11]),
        ("70%", [8]),
        ("100%", [11]),
        ("9..last", [9, 10, 11]),
        ("decision", [8, 9, 10]),
        ("20..25 of 28", [8, 9, 10]),
        (["mine", 0, 3], [0, 2, 3]),
    ],
)
def test_the_notation_on_twelve_blocks(layers, expected):
    assert resolve_layers(layers, 12, {"mine": "2..3"}) == expected


def test_a_percentage_suffers_no_float_rounding():
    assert resolve_layers("29%", 100, {}) == [29]


@pytest.mark.parametrize("layers", [12, -13, "5..3", "101%", "decison"])
def test_layers_that_the_model_lacks_are_an_error(layers):
    with pytest.raises(ModelError):
        resolve_layers(layers, 12, {})


@pytest.mark.parametrize(("name", "depth"), [("qwen", 28), ("llama", 16), ("gemma", 26)])
@pytest.mark.parametrize("window", ["decision", "late-decision", "pre", "precursor"])
def test_the_papers_windows_follow_from_its_rules(name, depth, window):
    listed = resolve_layers(window, depth, WORKSPACE.cards[name].card.windows)
    assert listed == resolve_layers(window, depth, {})


@pytest.mark.parametrize("depth", range(2, 49))
def test_no_window_reaches_the_last_layer_unless_it_names_it(depth):
    for window in [*WINDOWS, "20..26 of 28"]:
        assert depth - 1 not in resolve_layers(window, depth, {})
    for asked in "all", "20..27 of 28", "own":
        assert depth - 1 in resolve_layers(asked, depth, {"own": "last"})
