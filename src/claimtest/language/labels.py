"""Rows with a label, and the folds that keep a fitted part away from the rows that score it."""

import numpy as np

from claimtest.data.records import column_name
from claimtest.data.table import Table
from claimtest.errors import DataError, unknown
from claimtest.stats.estimates import Array
from claimtest.stats.folds import Fold


def labels_in(data: Table, column: str) -> Array:
    if (name := column_name(column)) not in data:
        cause = unknown("column", column, data.columns)
        raise DataError(f"{data.name}: {cause} (`label`, under `measure`, names it)")
    labels = data[name]
    if len(empty := data.origins[labels == ""]):
        raise DataError(f'{empty[0]}: "{column}" is empty')
    if len(set(labels)) < 2:
        raise DataError(f'{data.name}: "{column}" is "{labels[0]}" in every row')
    return labels


def given_split(data: Table) -> Fold | None:
    """The data's own training and test rows, if it has a `split` column."""
    if "split" not in data:
        return None
    test = data["split"] == "test"
    if test.all() or not test.any():
        raise DataError(f"{data.name}: the split needs both train and test rows")
    return Fold(np.flatnonzero(~test), np.flatnonzero(test))
