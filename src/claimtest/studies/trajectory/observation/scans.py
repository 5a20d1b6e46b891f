"""What the scans over windows and K share."""

from typing import Any

from pydantic import Field

from claimtest.measures.base import Params, Trial
from claimtest.spec.fields import Scale
from claimtest.studies.trajectory.observation.readback import (
    Readback,
    ReadbackParams,
    TopK,
    readback,
)

SCALES: dict[Scale, dict[str, Any]] = {"smoke": {"top_ks": [20]}}


class ScanParams(Params):
    top_ks: list[TopK] = Field([100, 500], min_length=1)
    """The values of K. Each window is tried with each."""


def readbacks(trial: Trial, params: ScanParams) -> dict[int, Readback]:
    return {k: readback(trial, ReadbackParams(top_k=k)) for k in params.top_ks}
