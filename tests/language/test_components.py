import numpy as np
import pytest
from claimtest.language.components import (
    Circuit,
    Component,
    ComponentParams,
    other_circuits,
)
from pydantic import ValidationError

from by_hand import errands
from checks.tiny_configs import tiny_settings
from claimtest.errors import ModelError, Undecidable
from claimtest.measures.base import Trial
from planted import architecture, measure, tiny_model


def drawn(count, **settings):
    params = ComponentParams(**settings)
    named = params.named(tiny_model())
    return named, other_circuits(named, params.pool(tiny_model()), count, np.random.default_rng(0))


def test_a_head_that_a_tiny_model_lacks_asks_for_an_override():
    with pytest.raises(ModelError, match=r"8 blocks of 4 heads.*override: \{tiny: \{measure"):
        drawn(1, heads="L9H9")


@pytest.mark.parametrize(
    "settings",
    [{}, {"heads": "9.9"}, {"heads": "L1H1", "layers": 1}, {"heads": "L1H1", "site": "mlp"}],
)
def test_components_are_named_in_exactly_one_way(settings):
    with pytest.raises(ValidationError):
        ComponentParams(**settings)


def test_random_circuits_are_distinct_and_never_the_named_one():
    named, others = drawn(50, heads="L1H1")
    assert len({named, *others}) == len(others) + 1 == 32
    named, others = drawn(50, heads=["L1H1", "L2H0"])
    assert len({named, *others}) == 51
    assert {len(circuit) for circuit in others} == {2}


def test_too_few_other_components_cannot_give_a_rank():
    with pytest.raises(Undecidable, match="only 7 such"):
        drawn(50, layers=3)


def test_random_components_leave_the_named_ones_out():
    pool = [Component(block, "heads", head) for block in range(3) for head in range(3)]
    named = Circuit(pool[:3])
    drawn = other_circuits(named, pool, 50, np.random.default_rng(0))
    assert (len(set(drawn)), any(named & circuit for circuit in drawn)) == (20, False)


def test_only_blocks_that_have_heads_give_random_ones_or_appear_in_a_map():
    sizes = {"vocab_size": 512, "num_attention_heads": 8}
    hybrid = architecture("qwen3_5_text", **tiny_settings("qwen3_5_text") | sizes)
    params = ComponentParams(heads=["L1H2", "L3H0", "L3H1"], components="random")
    drawn = params.circuits(Trial(hybrid, errands(), draws=19))
    assert {component.block for circuit in drawn for component in circuit} == {1, 3}
    heat = measure("ablation", hybrid, errands(), heads="L1H0", map=True, attention="frozen")
    assert [None in row for row in heat.figures[1].values] == [True, False, True, False]
