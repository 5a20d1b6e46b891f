"""Python takes what YAML takes, and its mistakes get our own errors."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import by_hand
import claimtest
from claimtest import ClaimtestError, Edit, Intervention, Place, PlaceEdit, Read, add
from planted import plain_forward, tiny_model

MODEL, PROMPTS = tiny_model(), ["One two", "One two three"]
TOKENS = MODEL.encode(PROMPTS)
VECTOR = np.arange(32.0)
FRAME = pd.DataFrame(dict(by_hand.errands().columns))


@pytest.mark.parametrize("layers", [-2, np.int64(6), (6,), range(6, 7), np.array([-2]), "75%"])
def test_layers_in_any_form(layers):
    expected = [plain_forward(MODEL, ids)[0][-1, 6:7] for ids in TOKENS]
    for found in (
        claimtest.capture(MODEL, PROMPTS, layers),
        MODEL.read(PROMPTS, Place(layers=layers)),
        MODEL.capture(TOKENS, Read(layers)),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("positions", "places"),
    [("all", slice(None)), ([0, -1], [0, -1]), ("1..-2", slice(1, -1)), (np.array([2]), [2])],
)
def test_positions_in_any_form(positions, places):
    def push(states, _):
        states[places] += states.new_tensor(VECTOR)

    expected = by_hand.run(TOKENS[1], [by_hand.on_output(by_hand.block(6), push)])[-1]
    for edit in (
        Edit(-2, add(VECTOR), positions),
        PlaceEdit(layers=-2, positions=positions, add=VECTOR),
    ):
        found = claimtest.logits(MODEL, PROMPTS, edits=[edit])[1]
        np.testing.assert_allclose(found - found[0], expected - expected[0], atol=1e-4)
    states = claimtest.capture(MODEL, PROMPTS, 3, position=positions)[1, :, 0]
    np.testing.assert_allclose(states, plain_forward(MODEL, TOKENS[1])[0][places, 3], atol=1e-4)


def test_a_frame_and_objects_give_the_claim_that_its_yaml_gives(new_workspace):
    FRAME.to_csv("claims/rows.csv", index=False)
    np.save("claims/v.npy", VECTOR)
    Path("claims/mine.yaml").write_text("""
statement: So.
data: rows.csv
measure:
  name: effect
  edits:
    a: {heads: all, except: {L1H1: {of: name, offset: 1}}, set: {from: corrupted}}
    b: {layers: 2, add: v.npy, into: {heads: L5H0, site: key}}
require: {change: {above: 0}}
""")
    spared = {"L1H1": claimtest.Mention(of="name", offset=1)}
    edits = {
        "a": PlaceEdit(heads="all", except_=spared, set={"from": "corrupted"}),
        "b": PlaceEdit(layers=2, add=Path("claims/v.npy"), into=Place(heads="L5H0", site="key")),
    }
    written = {"statement": "So.", "data": FRAME, "require": {"change": {"above": 0}}}
    written["measure"] = {"name": "effect", "edits": edits}
    filed, mapped = (
        claimtest.run_claim(c, MODEL, audits=False) for c in ("claims/mine.yaml", written)
    )
    direct = claimtest.effect(MODEL, FRAME, list(edits.values()))
    assert filed.statistics == mapped.statistics == direct.statistics
    assert pd.DataFrame(mapped.per_prompt)["change"].mean() == pytest.approx(
        filed.statistics["change"].value
    )
    assert str(new_workspace) not in filed.row.model_dump_json()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: claimtest.capture(MODEL, PROMPTS, "late"), 'unknown window "late"'),
        (lambda: claimtest.capture(MODEL, PROMPTS, 1.5), 'unknown window "1.5"'),
        (lambda: claimtest.capture(MODEL, PROMPTS, []), "no layer is named"),
        (lambda: claimtest.capture(MODEL, PROMPTS, site="mpl"), 'unknown site "mpl"'),
        (lambda: claimtest.capture(MODEL, PROMPTS, position="first"), "names no tokens"),
        (lambda: claimtest.capture(MODEL, PROMPTS, position={"of": "who"}), 'unknown column "who"'),
        (lambda: claimtest.capture(MODEL, []), "has no rows"),
        (lambda: claimtest.capture(PROMPTS, MODEL), "expected a model"),
        (lambda: claimtest.logits(MODEL, PROMPTS, edits=[Edit(1, VECTOR)]), "expected an Edit"),
        (lambda: claimtest.logits(MODEL, PROMPTS, edits=[add(VECTOR)]), "input should be a valid"),
        (lambda: claimtest.load_model("tiny-gpt2", dtype="half"), 'unknown dtype "half"'),
        (lambda: MODEL.capture(PROMPTS, Read([1])), "expected a list of token ids"),
        (lambda: MODEL.capture(TOKENS, Read([1], [[0]])), "one for each of the 2 prompts"),
        (lambda: MODEL.intervene(TOKENS, [Edit(1, add(VECTOR))], Read([1])), "an Intervention"),
        (lambda: MODEL.intervene(TOKENS, [Intervention([])], 1), "expected a Read"),
        (lambda: MODEL.read(PROMPTS, {"layers": 1}), "expected a place"),
        (lambda: Place(3), "by name"),
        (lambda: claimtest.score(MODEL, PROMPTS), "lacks columns that score needs: lead"),
        (lambda: claimtest.score(MODEL, PROMPTS, "los"), 'did you mean "loss"'),
        (lambda: claimtest.score(MODEL, PROMPTS, "kl"), "needs edits"),
        (lambda: claimtest.score(MODEL, PROMPTS, {"name": "loss", "position": 1}), '"positions"?'),
        (
            lambda: claimtest.score(MODEL, PROMPTS, "loss").statistics["scor"],
            'did you mean "score"',
        ),
        (lambda: claimtest.score(MODEL, PROMPTS, "loss").map["L1"], 'unknown cell "L1"'),
        (
            lambda: claimtest.effect(MODEL, PROMPTS, {"layers": 1}),
            "exactly one of",
        ),
        (lambda: claimtest.run_claim({"statement": print}, MODEL), "only what YAML could"),
    ],
)
def test_a_mistake_gets_our_own_error(call, said):
    with pytest.raises(ClaimtestError, match=re.escape(said)):
        call()


OWN = """
import numpy as np
from claimtest import OfNextToken, Place, Stat, measure, metric
pytest_plugins = ["claimtest.plugin"]

@metric("mine")
class Mine(OfNextToken):
    def of(self, logits, seen):
        return logits[:, 5] * 2

@measure(none=0, audits=["random-components"])
def head_length(model, data, place: Place = Place(heads="L1H1")):
    return np.linalg.norm(model.read(data, place), axis=-1).mean(axis=1)

@measure(statistics={"long": Stat("A share."), "size": Stat("A mean.")})
def sizes(data, longer: int):
    lengths = np.array([len(prompt) for prompt in data["prompt"]])
    return {"long": lengths > longer, "size": data.mean(lengths)}

@measure
def bare(data):
    return 1.0
"""


def own(measure, statistic, **keys):
    written = {"statement": "So.", "data": FRAME, "measure": measure}
    return claimtest.run_claim(written | {"require": {statistic: {"above": -99}}} | keys, MODEL)


def test_the_runner_draws_other_heads_for_a_measure_that_takes_a_place(new_workspace):
    Path("conftest.py").write_text(OWN)
    found = own("head-length", "head_length")
    table = claimtest.as_table(FRAME)
    lengths = np.linalg.norm(MODEL.reading(table).read(table, Place(heads="all")), axis=-1)
    np.testing.assert_allclose(found.per_prompt["head_length"], lengths[:, 5], rtol=1e-5)
    others = np.delete(lengths.mean(axis=0), 5)
    draws = np.array(found.audits[0].figures[0].draws)
    nearest = np.abs(draws[:, None] - others).argmin(axis=1)
    np.testing.assert_allclose(draws, others[nearest], rtol=1e-3)
    assert len({*nearest}) == len(draws) > 2


def test_a_function_can_give_several_statistics_but_not_a_bare_number(new_workspace):
    Path("conftest.py").write_text(OWN)
    found = own({"name": "sizes", "longer": 44}, "long").statistics
    lengths = FRAME["prompt"].str.len()
    assert (found["long"].value, found["size"].value) == ((lengths > 44).mean(), lengths.mean())
    with pytest.raises(ClaimtestError, match='missing key "longer"'):
        own("sizes", "long")
    with pytest.raises(ClaimtestError, match="has no uncertainty"):
        own("bare", "bare")


def test_an_edited_metric_of_ones_own_is_computed_again(new_workspace):
    values = []
    for text in OWN, OWN.replace("* 2", "* 6"):
        Path("conftest.py").write_text(text)
        values.append(own({"name": "score", "metric": "mine"}, "score").statistics["score"].value)
    assert values[1] == pytest.approx(3 * values[0])
