import numpy as np
import torch

from claimtest.studies.conductor.engine.sampling import sample
from planted import architecture, oracle, tiny_model

PROMPTS = [[5, 9, 11], [7, 3, 20, 21, 40]]


def test_cold_samples_are_each_prompts_own_greedy_continuation(tiny):
    found = sample(tiny.network, PROMPTS, 4, 1e-9, np.random.default_rng(0))
    for prompt, own in zip(PROMPTS, found, strict=True):
        logits = oracle(tiny)(torch.tensor([[*prompt, *own[:-1]]])).logits
        assert logits[0, -4:].argmax(dim=-1).tolist() == own.tolist()


def test_tokens_are_drawn_with_the_models_probabilities():
    model = tiny_model()
    drawn = sample(model.network, [[5]] * 2000, 1, 0.3, np.random.default_rng(0))
    chance, likeliest = (oracle(model)(torch.tensor([[5]])).logits[0, 0] / 0.3).softmax(0).max(0)
    assert abs((drawn == likeliest.item()).mean() - chance.item()) < 0.03


def test_past_the_context_the_model_reads_its_later_half():
    model = architecture("gpt2", n_layer=1, n_embd=16, n_head=2, n_positions=8)
    [own] = sample(model.network, PROMPTS[:1], 7, 1e-9, np.random.default_rng(0))
    assert oracle(model)(torch.tensor(own[None, 2:6])).logits[0, -1].argmax() == own[6]
