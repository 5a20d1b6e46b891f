"""Which blocks' weights differ most between two models, such as a fine-tune and its base."""

from typing import Literal

import numpy as np

from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.depth_windows import WindowParams
from claimtest.stats.estimates import Array, exact, undefined


class ChangeParams(WindowParams):
    pooling: Literal["block", "matrix"] = "block"
    """`matrix` averages the relative change of a block's matrices, so that each counts equally."""


def relative_change(norms: Array, pooling: str) -> float:
    """One block's. norms: those of each matrix's change and of its base, (matrices, 2)."""
    change, base = np.linalg.norm(norms, axis=0) if pooling == "block" else norms.T
    return float(np.mean(change / base))


@Measure(
    "weight-difference",
    ChangeParams,
    {
        "change": Stat("The norm of a block's change, over that of its base weights.", none=0),
        "early": Stat("That of the early blocks.", none=0),
        "late": Stat("That of the late blocks.", none=0),
        "late_share": Stat("The late blocks' change over the sum of the two.", none=0.5),
    },
    effect="change",
    audits=["equal-matrices"],
    compares=True,
)
def weight_difference(trial: Trial, params: ChangeParams) -> Result:
    """Compare each block's matrices with those of the base, which `against` names."""
    from claimtest.engine.weight_difference import change_norms

    model, base = trial.model, trial.other
    assert base is not None
    blocks = change_norms(model.network, base.network, vectors=False)
    changes = np.array([relative_change(norms, params.pooling) for norms in blocks])
    change, early, late = (changes[window].mean() for window in params.windows(model))
    unchanged = undefined("neither the early nor the late blocks changed")
    return Result(
        {
            "change": exact(change, constant=True),
            "early": exact(early, constant=True),
            "late": exact(late, constant=True),
            "late_share": exact(late / (early + late), constant=True)
            if early + late
            else unchanged,
        },
        figures=[by_layer("Weight change", "relative", model.layers("all"), {"change": changes})],
    )
