import pytest
import torch

import by_hand
from claimtest.errors import ModelError
from planted import measure, oracle, tiny_model

TABLE = by_hand.errands()


def test_the_change_is_that_of_the_blocks_matrices_laid_end_to_end():
    model = tiny_model()
    base = model.untrained(0)
    new, old = (
        [w.flatten() for w in block.parameters() if w.ndim == 2]
        for block in (oracle(model).transformer.h[3], base.network.blocks[3])
    )
    whole = torch.dist(torch.cat(new), torch.cat(old)) / torch.cat(old).norm()
    each = sum(torch.dist(a, b) / b.norm() for a, b in zip(new, old, strict=True)) / len(new)
    for pooling, expected in ("block", whole), ("matrix", each):
        found = measure("weight-difference", model, TABLE, other=base, layers=3, pooling=pooling)
        assert by_hand.close(found.statistics["change"], expected.detach())


def test_other_architectures_are_refused():
    with pytest.raises(ModelError, match="differ in number or shape"):
        measure("weight-difference", tiny_model(), TABLE, other=tiny_model("tiny-llama"))
