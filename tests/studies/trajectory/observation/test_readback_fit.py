import numpy as np
import pytest
from scipy.stats import ortho_group
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

from claimtest.data.source import Request
from claimtest.measures.base import Trial
from claimtest.studies.trajectory.observation import layer_maps
from claimtest.studies.trajectory.prompts.plain_sentences import PlainSentences
from planted import claim_verdict, measure, planted_model

TABLE = PlainSentences(groups=120).load(Request())
NOISE = np.random.default_rng(0).normal(size=(120, 3, 8))
TURN = ortho_group.rvs(8, random_state=0)
TURNING = planted_model(TABLE, np.stack([NOISE[:, 0] @ m for m in (np.eye(8), TURN, TURN.T)], 1))
CLAIMS = ["", "-over-identity", "-over-mean", "-over-shuffled", "-structured"]


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_planted_linear_map_is_supported(claim):
    assert claim_verdict(f"trajectory/next-readback{claim}", TURNING, TABLE) == "supported"


@pytest.mark.parametrize("claim", CLAIMS)
def test_states_with_no_link_or_no_change_are_refuted(claim):
    states = NOISE[:, [0, 0, 0]] if claim == "-over-identity" else NOISE
    model = planted_model(TABLE, states)
    assert claim_verdict(f"trajectory/next-readback{claim}", model, TABLE) == "refuted"


def test_one_slope_explains_a_residual_stream_but_not_a_turn():
    stream = planted_model(TABLE, NOISE.cumsum(axis=1))

    def r2(model, predictor):
        found = measure("readback-fit", model, TABLE, top_k=100, predictor=predictor)
        return found.statistics["r2"].value

    assert r2(stream, "carry-over") >= r2(stream, "ridge") > 0.3
    assert r2(TURNING, "carry-over") < 0.2 < 0.9 < r2(TURNING, "ridge")


def test_r2_is_scikit_learns_pooled_over_coordinates_and_averaged_over_layers_and_splits():
    trial, params = Trial(TURNING, TABLE), layer_maps.MapParams(top_k=100)
    z = layer_maps.coordinates(layer_maps.centred_readback(trial, params))
    scores = [
        r2_score(
            z[fold.test, at + 1],
            Ridge(0.01).fit(z[fold.train, at], z[fold.train, at + 1]).predict(z[fold.test, at]),
            multioutput="variance_weighted",
        )
        for fold in layer_maps.splits(TABLE, params, trial.rng("splits"))
        for at in (0, 1)
    ]
    found = measure("readback-fit", TURNING, TABLE, top_k=100)
    assert found.statistics["r2"].value == pytest.approx(np.mean(scores))


def test_prompts_with_one_state_cannot_decide():
    found = measure("readback-fit", planted_model(TABLE, np.ones((120, 3, 8))), TABLE, top_k=100)
    assert "share one readback" in found.statistics["r2"].undefined
