import numpy as np

import by_hand
from claimtest.measures.logit_lens import settled_layer
from planted import measure


def test_the_lens_equals_the_model_with_its_later_blocks_skipped():
    table = by_hand.errands()
    model = by_hand.gpt2(table)

    def skipped(*_):
        return [by_hand.on_output(by_hand.block(b), lambda x, y: x.copy_(y)) for b in range(4, 8)]

    found = measure("logit-lens", model, table, layers=3).statistics
    assert by_hand.close(found["logit_difference"], by_hand.scores(model, table, skipped).mean())
    assert by_hand.close(found["final"], by_hand.scores(model, table).mean())


def test_a_row_settles_after_its_last_reversal():
    scores = np.array([[1, 1, 1, 1], [1, -1, 1, 1], [1, 1, 1, -1]])
    assert settled_layer(scores).tolist() == [0, 2, 3]
