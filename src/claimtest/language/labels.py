"""A column of labels."""

from claimtest.data.records import column_name
from claimtest.data.table import Table
from claimtest.errors import DataError, unknown
from claimtest.stats.estimates import Array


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
