import numpy as np
import pytest

import by_hand
from by_hand import block, close, on_output
from planted import measure, plain_forward

TABLE = by_hand.errands(**{"class": list("abbaabab")})
MODEL = by_hand.gpt2(TABLE)
STATES = np.array([plain_forward(MODEL, ids)[0][-1, 4] for ids in MODEL.encode(TABLE)])


def drop(row, change):
    def hooks(prompt, _):
        return [on_output(block(4), lambda x, _: change(x[len(prompt) - 1 :].numpy()))]

    return by_hand.score(MODEL, TABLE, row) - by_hand.score(MODEL, TABLE, row, hooks)


@pytest.mark.parametrize("fill", ["zero", "mean"])
def test_a_span_of_two_coordinates_is_the_same_as_setting_them(fill, tmp_path):
    np.save(tmp_path / "span.npy", np.pad([[3.0, 0], [1, 1]], [(0, 0), (0, 30)]))

    def set_both(states):
        states[:, :2] = STATES[:, :2].mean(axis=0) if fill == "mean" else 0

    found = measure("subspace-ablation", MODEL, TABLE, vector=tmp_path / "span.npy", fill=fill)
    assert close(found.statistics["drop"], np.mean([drop(row, set_both) for row in range(8)]))


def test_each_row_loses_a_direction_fitted_without_it():
    drops = []
    for row in range(8):
        others, classes = np.delete(STATES, row, axis=0), np.delete(TABLE["class"], row)
        v = others[classes == "a"].mean(axis=0) - others[classes == "b"].mean(axis=0)
        drops.append(drop(row, lambda x, v=v: np.subtract(x, np.outer(x @ v, v) / (v @ v), out=x)))
    found = measure("subspace-ablation", MODEL, TABLE, folds=8, fill="zero")
    assert close(found.statistics["drop"], np.mean(drops))
