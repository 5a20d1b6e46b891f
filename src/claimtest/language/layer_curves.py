"""A figure of curves over the layers."""

from collections.abc import Mapping, Sequence

import numpy as np

from claimtest.spec.figures import Lines, Series
from claimtest.stats.estimates import Array


def by_layer(
    title: str,
    y_label: str,
    layers: Sequence[int],
    curves: Mapping[str, Array],
    *,
    log: bool = False,
) -> Lines:
    """A curve for each label. A layer where it has no value is left out."""
    series = [
        Series(label=label, x=np.array(layers)[np.isfinite(y)], y=y[np.isfinite(y)])
        for label, y in curves.items()
    ]
    return Lines(title=title, x_label="layer", y_label=y_label, series=series, log_y=log)
