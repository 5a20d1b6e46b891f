import numpy as np

from claimtest.data.source import Request
from claimtest.studies.trajectory.prompts.plain_sentences import PlainSentences
from planted import claim_verdict, measure, planted_model

TABLE = PlainSentences(groups=12, rewordings=True).load(Request())
NOISE = np.random.default_rng(0).normal(size=(len(TABLE), 6, 16))
STEADY = planted_model(TABLE, NOISE[TABLE.anchors()] + 0.01 * NOISE)
UNRELATED = planted_model(TABLE, NOISE)


def test_rewordings_that_keep_the_state_keep_the_centre_and_the_tokens():
    assert claim_verdict("trajectory/rewording-keeps-centre", STEADY, TABLE) == "supported"
    assert claim_verdict("trajectory/rewording-changes-tokens", STEADY, TABLE) == "refuted"


def test_rewordings_with_unrelated_states_keep_neither():
    assert claim_verdict("trajectory/rewording-keeps-centre", UNRELATED, TABLE) == "refuted"
    assert claim_verdict("trajectory/rewording-changes-tokens", UNRELATED, TABLE) == "supported"


def test_mismatched_prompts_lose_the_effect():
    own, mismatched = (
        measure("readback-rewording", STEADY, TABLE, top_k=100, prompts=prompts).statistics
        for prompts in ("own", "mismatched")
    )
    assert mismatched["closeness"].value < 2 < 100 < own["closeness"].value


def test_the_same_states_in_every_wording_give_the_same_clusters():
    same = planted_model(TABLE, NOISE[TABLE.anchors()])
    found = measure("readback-rewording", same, TABLE, top_k=100).statistics
    assert found["path_agreement"].value == found["jaccard"].value == 1
