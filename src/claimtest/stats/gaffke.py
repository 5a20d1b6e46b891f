"""Gaffke's bound on a mean whose range is known, which allows for groups not yet seen.

It is a quantile of the mean of the groups and one more at the end of the range, under weights drawn
uniformly from the simplex. For groups that are all 0 or 1 that is Clopper and Pearson's bound.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, ndtri

from claimtest.stats.estimates import NOISE, Array

_POLES = (-30.0, 2.0)  # In logs. Between them the tail runs from nearly 0 to nearly a half.


def nearest_to_end(gaps: Array, n: float, tail: float) -> float:
    """How near an end of the range the mean could be, if `n` groups lie `gaps` from that end."""
    widest = gaps.max()
    if widest <= 0:
        return 0.0
    gaps = gaps / widest
    if (np.minimum(gaps, 1 - gaps) < NOISE).all():
        far = n * np.mean(gaps > 0.5)
        return float(widest * betaincinv(far, n - far + 1, tail))
    weights = np.append(np.full(len(gaps), n / len(gaps)), 1)
    return float(widest * _quantile(np.append(gaps, 0), weights, tail))


def _quantile(gaps: Array, weights: Array, tail: float) -> float:
    """The lower quantile of the mean of `gaps` under Dirichlet(`weights`), by its saddlepoint.

    The mean is under q if a sum of gamma variables times (gap - q) is negative. Each saddlepoint of
    that sum tilts the weights by 1 / (gap + pole), which gives both q and its probability.
    """
    scale = np.sqrt(weights @ (gaps - np.average(gaps, weights=weights)) ** 2)

    def tilted(log_pole: float) -> tuple[float, float]:
        """q, and by how much its normal deviate (Barndorff-Nielsen's r*) exceeds that of `tail`."""
        pole = scale * np.exp(log_pole)
        tilt = weights / (gaps + pole)
        q = tilt @ gaps / tilt.sum()
        ratios = (gaps + pole) / (q + pole)
        root = np.sqrt(2 * weights @ np.log(ratios))
        curved = np.sqrt(weights @ (1 - 1 / ratios) ** 2)
        return q, root + np.log(curved / root) / root + ndtri(tail)

    near, far = (tilted(end) for end in _POLES)
    if near[1] <= 0 or far[1] >= 0:
        return near[0] if near[1] <= 0 else far[0]
    return tilted(brentq(lambda log_pole: tilted(log_pole)[1], *_POLES, xtol=1e-7))[0]
