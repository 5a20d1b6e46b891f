from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import pytest
import torch

from by_hand import errands, on_output
from claimtest.engine.tree.branches import Branches
from claimtest.studies.trajectory.engine.actuator import Operator
from claimtest.studies.trajectory.intervention.params import Windows
from claimtest.studies.trajectory.intervention.prompts import Prompts
from claimtest.studies.trajectory.intervention.steered_passes import Actuator, Additions, steer
from planted import oracle, tiny_model

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
TABLE = errands(lead=NAMES, competitor=NAMES[1:] + NAMES[:1]).take([0, 1, 2])
WINDOWS = Windows(operator=[1, 2, 3, 4], precursor=[3, 4, 5], decision=[5, 7])


def setting(model):
    """Prompts, and an actuator with each kind of target."""
    model, rng = model.reading(TABLE), np.random.default_rng(0)
    width = model.shape.width
    parts = (rng.normal(size=shape) / 3 for shape in (width, (width, 4), (4, width), width))
    targets = [Operator(*parts), None, rng.normal(size=width), rng.normal(size=(3, width)), None]
    actuator = Actuator(WINDOWS, targets, rng.normal(size=(5, width)) / 3)
    return model, Prompts.observe(model, TABLE, WINDOWS, "lead"), actuator


@torch.no_grad()
def hooked(model, prompts, row, edit):
    """A whole forward with `edit(place, output, input)` at the last token of each edited block."""
    module, moved, growth = oracle(tiny_model(model.name)), [], []
    blocks = next(each for each in module.modules() if isinstance(each, torch.nn.ModuleList))
    kept = []

    def change(states, before):
        old = states[-1].numpy().copy()
        new = edit(len(moved), old, before[-1].numpy())
        moved.append(np.linalg.norm(new - old))
        growth.append(np.linalg.norm(new) / np.linalg.norm(old))
        states[-1] = torch.tensor(new)

    head = module.get_output_embeddings()
    with ExitStack() as stack:
        for layer in WINDOWS.edited:
            stack.enter_context(on_output(blocks[layer], change))
        stack.enter_context(on_output(blocks[5], lambda states, _: kept.append(states[-1])))
        stack.enter_context(on_output(head, lambda _, normed: kept.append(normed[-1])))
        logits = module(torch.tensor([prompts.tokens[row]])).logits[0, -1]
    lead, rival = prompts.answers[row]
    margins = [state @ (head.weight[lead] - head.weight[rival]) for state in kept]
    return np.array([logits[lead] - logits[rival], logits.argmax(), *margins]), moved, growth


def test_the_actuator_and_its_matched_additions_equal_plain_hooked_forwards(tiny):
    model, prompts, actuator = setting(tiny)
    rng, (operator, _, shared, own, _) = np.random.default_rng(1), actuator.targets
    doses = rng.uniform(size=(2, 3, 5, 2))
    doses[0, 2], doses[1, 0], doses[0, 1] = 0, 0, doses[1, 1]
    vectors = rng.normal(size=(2, 3, 5, model.shape.width)) / 6
    found = steer(model, prompts, actuator, doses, additions=Additions(vectors), top=True)

    def check(variant, row, edit):
        readings, moved, growth = hooked(model, prompts, row, edit)
        np.testing.assert_allclose(found.readings[variant, row], readings, atol=1e-4, rtol=1e-4)
        np.testing.assert_allclose(found.growth[variant, row], growth, rtol=1e-4)
        return moved

    def paper(variant, row):
        def edit(place, y, x):
            image = (x - operator.centre) @ operator.down @ operator.up + operator.offset
            a, b = doses[variant, row, place]
            if place < 4:
                y = y + a * ([image, x, shared, own[row]][place] - y)
            return y + b * y.std(ddof=1) * actuator.directions[place] * (place >= 2)

        return edit

    def adding(steps):
        return lambda place, y, _: y + steps[place]

    for row in range(3):
        check(0, row, paper(0, row))
        moved = np.array(check(1, row, paper(1, row)))
        for draw in range(2):
            check(2 + draw, row, adding(moved[:, None] * vectors[draw, row]))


def test_the_margin_is_the_same_without_the_top_token(tiny):
    model, prompts, actuator = setting(tiny)
    doses = np.full((1, 3, 5, 2), 0.4)
    with_top, without = (steer(model, prompts, actuator, doses, top=top) for top in (True, False))
    np.testing.assert_allclose(without.output, with_top.output, atol=1e-5)


def edited_rows(doses, draws):
    """The number of rows in each branch, at one token a case."""
    model, prompts, actuator = setting(tiny_model())
    additions = Additions(np.ones((draws, 1, 5, model.shape.width))) if draws else None
    sizes, grown = [], Branches.grown

    def counting(self, done, cases, shared):
        sizes.append(len(cases))
        return grown(self, done, cases, shared)

    # The engine's checks come first.
    steer(model, prompts, actuator, np.full((1, 3, 5, 2), 1 / (2 + doses.sum())))
    with patch.object(Branches, "grown", counting):
        steer(model, prompts, actuator, doses, additions=additions)
    return sizes


def test_equal_actions_run_once_and_no_dose_never():
    doses = np.zeros((40, 3, 5, 2))
    doses[:20], doses[20:30] = 0.11, 0.22
    assert sum(edited_rows(doses, 0)) == 2 * 3


@pytest.mark.parametrize(("actions", "draws"), [(1000, 0), (1, 2000)])
def test_no_pass_grows_with_the_number_of_actions_or_draws(actions, draws):
    sizes = edited_rows(np.random.default_rng(draws).uniform(size=(actions, 3, 5, 2)), draws)
    assert sum(sizes) == 3 * (actions + draws)
    assert max(sizes) <= tiny_model().network.budget
