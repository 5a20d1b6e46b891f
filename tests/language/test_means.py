"""The mean that an ablation writes, against plain hooks."""

import numpy as np
import pytest
import torch

import by_hand
from by_hand import NAMES, block, close, on_output
from claimtest.data.table import Table
from claimtest.errors import DataError
from planted import measure

FRAMES = ["Then {} and {} waved to", "So {} with {} ran to", "When {} saw that {} had gone to"]


def table(frames=FRAMES, **columns):
    """Eight rows for each frame. A column is given as a function of the frame and the name."""
    rows = [
        {
            "prompt": text.format(NAMES[n], NAMES[n - 1]),
            "lead": NAMES[n],
            "competitor": NAMES[n - 1],
        }
        | {name: value(frame, n) for name, value in columns.items()}
        for frame, text in enumerate(frames)
        for n in range(8)
    ]
    return Table.of("frames", rows)


def outputs(model, data, module):
    seen = []
    for ids in model.encode(data):
        by_hand.run(ids, [on_output(module, lambda x, _: seen.append(x))])
    return seen


def drop(model, data, module, change, rows=None):
    """`change(row, states)` edits that row's states at `module`, in place."""

    def lost(row):
        def hooks(prompt, _):
            return [on_output(module, lambda x, _: change(row, x[: len(prompt)]))]

        return by_hand.score(model, data, row) - by_hand.score(model, data, row, hooks)

    return np.mean([lost(row) for row in rows or range(len(data))])


def assert_mean_among(data, sharers, said, positions="all"):
    model = by_hand.gpt2(data)
    seen, at = outputs(model, data, block(3).mlp), slice(-1 if positions == "last" else 0, None)

    def to_mean(row, states):
        states[at] = torch.stack([seen[other][at] for other in sharers(row)]).mean(0)

    found = measure("ablation", model, data, layers=3, site="mlp", positions=positions)
    assert close(found.statistics["drop"], drop(model, data, block(3).mlp, to_mean))
    assert said in found.notes[0]
    return found


def test_each_position_has_its_mean_among_rows_of_one_template():
    data = table(template=lambda frame, _: frame)
    assert_mean_among(data, lambda row: range(row // 8 * 8, row // 8 * 8 + 8), "same template")


@pytest.mark.parametrize("columns", [{}, {"template": lambda frame, n: (frame, n)}])
def test_without_templates_to_share_it_is_among_rows_of_one_length(columns):
    data = table(**columns)
    assert_mean_among(data, lambda row: range(16) if row < 16 else range(16, 24), "same length")


@pytest.mark.parametrize(
    "label",
    [
        {"class": lambda frame, _: frame > 0},
        {"lead": lambda frame, _: NAMES[frame > 0], "competitor": lambda f, _: NAMES[f == 0]},
        {
            "lead": lambda frame, n: NAMES[n - (frame > 0)],
            "competitor": lambda frame, n: NAMES[n - (frame == 0)],
        },
    ],
    ids=["class", "answer", "many pairs of answers"],
)
def test_a_template_that_gives_the_label_away_is_pooled_with_the_others(label):
    data = table(template=lambda frame, _: frame, **label)
    assert_mean_among(data, lambda _: range(24), "would give the label away", "last")


def test_running_text_is_pooled_with_the_first_token_apart():
    data = table(["{} " + "and so " * count + "{}" for count in range(1, 7)]).take(range(0, 48, 9))
    model = by_hand.gpt2(data)
    seen = outputs(model, data, block(3).mlp)

    def to_mean(_, states):
        states[0] = torch.stack([each[0] for each in seen]).mean(0)
        states[1:] = torch.cat([each[1:] for each in seen]).mean(0)

    found = measure("ablation", model, data, layers=3, site="mlp")
    assert close(found.statistics["drop"], drop(model, data, block(3).mlp, to_mean))
    assert "pooled over positions" in found.notes[0]


def test_with_a_split_the_mean_is_the_training_rows_and_its_error_is_counted():
    data = table(FRAMES[:2], split=lambda frame, _: ["train", "test"][frame])
    found = assert_mean_among(data, lambda _: range(8), "training rows").statistics["drop"]
    assert (found.fitted_on, np.std(found.refits) > 0) == (8, True)


def test_one_prompt_in_another_column_gives_each_position_its_own_state():
    data = table(FRAMES[:1], corrupted=lambda *_: "Then Ann and Ann waved to")
    model = by_hand.gpt2(data)
    own, *_ = outputs(model, data.with_column("prompt", data["corrupted"]), block(3).mlp)
    found = measure("ablation", model, data, layers=3, site="mlp", mean_over="corrupted")
    expected = drop(model, data, block(3).mlp, lambda _, states: states.copy_(own))
    assert close(found.statistics["drop"], expected)


def test_a_split_with_one_side_leaves_the_mean_to_all_rows():
    assert_mean_among(table(FRAMES[:1], split=lambda *_: "test"), lambda _: range(8), "the rows")


def test_a_direction_is_filled_from_the_training_rows_across_templates():
    sides = {"split": lambda frame, _: "train" if frame < 2 else "test"}
    data = table(template=lambda frame, _: frame, **sides, **{"class": lambda frame, _: frame > 0})
    model = by_hand.gpt2(data)
    last = torch.stack([each[-1] for each in outputs(model, data, block(4))])
    v, centre = last[8:16].mean(0) - last[:8].mean(0), last[:16].mean(0)

    def remove(_, states):
        states[-1] -= (states[-1] - centre) @ v * v / (v @ v)

    found = measure("subspace-ablation", model, data, toward="True")
    assert close(found.statistics["drop"], drop(model, data, block(4), remove, range(16, 24)))


def test_a_span_of_most_of_the_stream_is_refused_but_many_vectors_of_a_small_one_are_not(tmp_path):
    data, rng = table(), np.random.default_rng(0)
    plane = rng.normal(size=(2, 32))
    files = {
        "wide": rng.normal(size=(17, 32)),
        "two": plane,
        "many": rng.normal(size=(40, 2)) @ plane,
    }

    def lost(name):
        np.save(path := tmp_path / f"{name}.npy", files[name].astype("f4"))
        return measure("subspace-ablation", by_hand.gpt2(data), data, vector=path).statistics[
            "drop"
        ]

    assert close(lost("many"), lost("two").value)
    with pytest.raises(DataError, match="span 17 of the stream's 32 dimensions"):
        lost("wide")
