from copy import deepcopy

import numpy as np
import pytest
import torch

from claimtest.models.network import Network
from claimtest.studies.conductor.engine.scaffolding import (
    entropies,
    masked_loss,
    scaffold_of,
    survey,
    trunk_outputs,
)
from planted import oracle, tiny_model

RNG = np.random.default_rng(0)
TOKENS = RNG.integers(2, 500, (3, 12))
MASK = RNG.random((3, 11)) < 0.3


def scaffold(model, blocks):
    vectors = np.random.default_rng(1).normal(0, 0.3, (len(blocks), model.shape.width))
    found = scaffold_of(model.network, blocks, vectors)
    return {block: vector.requires_grad_() for block, vector in found.items()}


def plain(model, vectors):
    """A copy of the oracle with the vectors hooked in, and its output on TOKENS."""
    module = deepcopy(oracle(model)).requires_grad_(True)
    blocks = next(each for each in module.modules() if isinstance(each, torch.nn.ModuleList))
    for block, vector in vectors.items():
        blocks[block].register_forward_hook(lambda _, __, out, v=vector: out + v, prepend=True)
    labels = torch.tensor(np.where(np.pad(MASK, [(0, 0), (1, 0)]), TOKENS, -100))
    return module, module(torch.tensor(TOKENS), labels=labels, output_hidden_states=True)


@pytest.mark.parametrize("blocks", [[0], [5, 6, 7]])
def test_from_a_cached_trunk_the_vectors_get_the_plain_recipes_gradients(tiny, blocks):
    vectors = scaffold(tiny, blocks)
    trunk = blocks[0], trunk_outputs(tiny.network, TOKENS, blocks[0])
    ours = masked_loss(tiny.network, TOKENS, MASK, vectors, trunk)
    found, expected = (
        torch.autograd.grad(loss, list(vectors.values()))
        for loss in (ours, plain(tiny, vectors)[1].loss)
    )
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-6)


def test_every_weight_gets_the_plain_recipes_gradient(tiny):
    vectors, network = scaffold(tiny, [5, 6]), Network(deepcopy(tiny.network.module))
    weights = list(network.module.requires_grad_(True).parameters())
    found = torch.autograd.grad(masked_loss(network, TOKENS, MASK, vectors), weights)
    module, output = plain(tiny, vectors)
    expected = torch.autograd.grad(output.loss, list(module.parameters()))
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-5)


def test_entropies_are_those_of_the_models_own_predictions(tiny):
    expected = torch.distributions.Categorical(logits=plain(tiny, {})[1].logits[:, :-1]).entropy()
    np.testing.assert_allclose(entropies(tiny.network, TOKENS), expected.detach(), rtol=1e-5)


def test_a_survey_matches_plain_forwards_with_and_without_the_vectors():
    model = tiny_model()
    conditions = [scaffold(model, [2, 5]), {}]
    surveyed = survey(model.network, TOKENS, [4, 6], conditions)
    for vectors, (covariances, loss) in zip(conditions, surveyed, strict=True):
        output = plain(model, vectors)[1]
        states = output.hidden_states[7][:, 1:].flatten(0, 1).detach()
        np.testing.assert_allclose(covariances[1], states.T.cov(correction=0), atol=1e-4)
        logits, targets = output.logits[:, 1:-1].transpose(1, 2), torch.tensor(TOKENS[:, 2:])
        assert loss == pytest.approx(torch.nn.functional.cross_entropy(logits, targets).item())
