"""How alike two models arrange the same prompts, layer by layer."""

import numpy as np

from claimtest.errors import DataError, Undecidable
from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.depth_windows import WindowParams
from claimtest.measures.plans import PairingParams
from claimtest.stats.estimates import Array, bounded, difference
from claimtest.stats.pairs import left_out, linear_cka

FEWEST_ROWS, MOST_ROWS = 4, 4000


class SimilarityParams(PairingParams, WindowParams):
    standardise: bool = False
    """Scale each coordinate by its spread, so that a few large ones cannot decide the result."""


@Measure(
    "representation-similarity",
    SimilarityParams,
    {
        "cka": Stat("Unbiased linear CKA of the two models' last-token states.", none=0),
        "early": Stat("That of the early layers.", none=0),
        "late": Stat("That of the late layers.", none=0),
        "divergence": Stat("The early layers' less the late layers'.", none=0),
    },
    effect="cka",
    audits=["mismatched-prompts", "standardised-coordinates", "untrained"],
    compares=True,
)
def representation_similarity(trial: Trial, params: SimilarityParams) -> Result:
    """Compare each layer with the other model's layer at the same share of its depth."""
    model, other, data = trial.model, trial.other, trial.data
    assert other is not None
    if len(data) > MOST_ROWS:
        raise DataError(f"{data.name} has {len(data):,} rows, and CKA takes at most {MOST_ROWS:,}")
    if len(set(data["prompt"])) < FEWEST_ROWS:
        raise Undecidable(f"CKA takes {FEWEST_ROWS} or more different prompts.")
    read = (model, data), (other, params.paired(trial))
    states: list[Array] = [each.states(each.encode(table)) for each, table in read]
    if params.standardise:
        states = [each / np.where((spread := each.std(axis=0)) > 0, spread, 1) for each in states]
    every, (names, codes) = model.layers("all"), np.unique(data["group"], return_inverse=True)
    matched = np.linspace(0, other.shape.depth - 1, len(every)).round().astype(int)
    ckas = np.array([linear_cka(states[0][:, a], states[1][:, matched[a]], codes) for a in every])
    cka, early, late = (
        bounded(left_out(names.tolist(), ckas[own].mean(axis=0)), -1, 1)
        for own in params.windows(model)
    )
    return Result(
        {"cka": cka, "early": early, "late": late, "divergence": difference(early, late)},
        figures=[by_layer("Similarity of the two models", "CKA", every, {"CKA": ckas[:, 0]})],
    )
