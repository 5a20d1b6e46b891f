from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from scipy.linalg import null_space

from claimtest.engine.changes import add, blend, by_case, by_prompt, project_out, replace
from claimtest.engine.model import Model
from claimtest.engine.requests import Edit, Intervention, Read, Rows
from claimtest.errors import ModelError
from claimtest.models.runtime import Runtime
from claimtest.spec.card import Card
from claimtest.store import Store

BLOCK, LAST, WIDTH = 2, 5, 32
PROMPTS = [[5, 6, 7, 8], [5, 6, 9], [11, 12]]
PROMPT = np.array([2, 0, 0, 1, 2])
V = np.random.default_rng(0).normal(size=(5, WIDTH))
DOSES = np.array([0.5, -1.0, 2.0, 0.0, 0.25])
DRAW = np.array([1, 1, 0, 3, 0])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    card = yaml.safe_load((Path(__file__).parents[2] / "models/tiny-qwen.yaml").read_text())
    return Model("tiny-qwen", Card(**card), Runtime(Store(tmp_path_factory.mktemp("store")), "cpu"))


def outside(span, state):
    basis = null_space(np.atleast_2d(span))
    return basis @ (basis.T @ state)


def hooked(model, case, expected):
    def edit(_module, _inputs, output):
        output = output.clone()
        output[0, -1] = torch.tensor(expected(output[0, -1].numpy(), case))
        return output

    blocks, found = model.network.blocks, []
    with (
        blocks[BLOCK].register_forward_hook(edit),
        blocks[LAST].register_forward_hook(lambda *call: found.append(call[-1][0, -1])),
    ):
        model.network.module(torch.tensor([PROMPTS[PROMPT[case]]]))
    return found[0].numpy()


def edited(model, change):
    intervention = Intervention([Edit(BLOCK, change)], PROMPT)
    return model.intervene(PROMPTS, [intervention], Read([LAST]))[0][:, 0]


CHANGES = {
    "add": (add(V[0], 3), lambda h, c: h + 3 * V[0]),
    "add by case": (add(by_case(V, DRAW), by_case(DOSES)), lambda h, c: h + DOSES[c] * V[DRAW[c]]),
    "replace": (replace(V[1]), lambda h, c: V[1]),
    "replace by prompt": (replace(by_prompt(V)), lambda h, c: V[PROMPT[c]]),
    "blend": (
        blend(by_prompt(V, DRAW), by_case(DOSES)),
        lambda h, c: h + DOSES[c] * (V[DRAW[PROMPT[c]]] - h),
    ),
    "direction": (project_out(V[0]), lambda h, c: outside(V[0], h)),
    "direction by case": (project_out(by_case(V)), lambda h, c: outside(V[c], h)),
    "dependent directions": (
        project_out(np.float32([V[0], V[1], V[0] + V[1] / 3])),
        lambda h, c: outside(V[:2], h),
    ),
    "subspace by case, about a centre": (
        project_out(by_case(V[:4].reshape(2, 2, -1), DRAW % 2), centre=V[4]),
        lambda h, c: V[4] + outside(V[2:4] if DRAW[c] % 2 else V[:2], h - V[4]),
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_equals_a_plain_hooked_forward(model, name):
    change, expected = CHANGES[name]
    plain = [hooked(model, case, expected) for case in range(len(PROMPT))]
    np.testing.assert_allclose(edited(model, change), plain, atol=1e-4)


def test_a_dose_of_zero_changes_nothing_bit_for_bit():
    states, rows = torch.tensor(V, dtype=torch.float32), Rows(np.arange(5), PROMPT, PROMPT)
    for change in (add(V[0], 0), blend(V[0], 0), project_out(np.zeros(WIDTH))):
        assert torch.equal(change(states, rows, states), states)


@pytest.mark.parametrize("change", [add(V), replace(V[0, :7]), add(V[0], DOSES), project_out(V.T)])
def test_an_operand_of_the_wrong_shape_is_refused(model, change):
    with pytest.raises(ModelError, match="by_case or by_prompt"):
        edited(model, change)
