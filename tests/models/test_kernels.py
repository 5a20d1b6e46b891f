from copy import deepcopy

import numpy as np
import pytest
import torch

from claimtest.models import kernels, random_weights
from planted import oracle


@pytest.fixture(autouse=True)
def _always_onednn(monkeypatch):
    if not torch.backends.mkldnn.is_available():
        pytest.skip("this build of torch has no oneDNN")
    monkeypatch.setattr(kernels, "FEWEST_WEIGHTS", 1)
    monkeypatch.setattr(kernels, "_onednn_is_quicker", lambda: True)


def test_a_sped_up_model_has_the_stock_models_logits_and_gradients(tiny):
    stock, ours = (deepcopy(oracle(tiny)).requires_grad_() for _ in range(2))
    kernels.speed_up(ours)
    assert not any(type(each) is torch.nn.Linear for each in ours.modules())
    ids = torch.tensor(np.random.default_rng(0).integers(999, size=(3, 7)))
    found, expected = (each(ids, labels=ids) for each in (ours, stock))
    torch.testing.assert_close(found.logits, expected.logits, atol=1e-4, rtol=1e-4)
    for each in found, expected:
        each.loss.backward()
    for own, theirs in zip(ours.parameters(), stock.parameters(), strict=True):
        torch.testing.assert_close(own.grad, theirs.grad, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("shape", [(10,), (1, 10), (0, 10), (2, 3, 10)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_views_of_any_layout_are_multiplied_as_numpy_does(shape, dtype):
    rng = np.random.default_rng(0)
    x, square, bias = (torch.tensor(rng.normal(size=n)).to(dtype) for n in (shape, (10, 10), 10))
    for weight in (
        square[:5, :5],
        square[::2, ::2].T,
        square[:, 2:7][5:],
        square[0, :5].expand(5, 5),
    ):
        found = kernels.linear(x[..., ::2], weight, bias[::2])
        expected = x.numpy()[..., ::2] @ weight.numpy().T + bias.numpy()[::2]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_large_random_weights_are_normal_and_the_same_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(random_weights, "SLICE", 1000)
    drawn = []
    for cores in 1, 3:
        monkeypatch.setattr(torch, "get_num_threads", lambda cores=cores: cores)
        drawn.append(random_weights._draw(torch.empty(50, 1000), np.random.default_rng(0), 1, 2))
    assert torch.equal(*drawn)
    assert (drawn[0].mean(), drawn[0].std()) == pytest.approx((1, 2), abs=0.03)
    assert np.abs(np.corrcoef(drawn[0]) - np.eye(50)).max() < 0.15
