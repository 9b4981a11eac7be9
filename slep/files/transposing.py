"""Tables that have their features in rows, as tables of gene expression do."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from slep._core.extras import require
from slep.files.columns import warn_of_blank_rows
from slep.files.layout import FEATURES_NAME, Layout
from slep.files.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame


def transposed(table: Table) -> Table:
    """The first column names the features. Further columns of IDs or words only describe them."""
    pandas = require("pandas", "files")
    identifiers = table.identifiers()
    if not (0 in identifiers or table.is_text(0) or FEATURES_NAME.match(table.header[0])):
        raise ValueError(
            f"the first column of {table.source} holds numbers; to be transposed, it must name the "
            "features. If these numbers are their names, call the column id"
        )
    described = {0, *identifiers, *table.remarks()}
    samples = [j for j in range(len(table.names)) if j not in described and not table.is_text(j)]
    if not samples:
        raise ValueError(f"{table.source} has no column of numbers, so it has no sample")
    ids = pandas.DataFrame({0: [table.names[j] for j in samples]})

    def as_written(places: list[int]) -> DataFrame:
        texts = table.cells_of(samples, as_written=True)
        return pandas.DataFrame({k: texts[k - 1] if k else ids[0] for k in places})

    values = table.cells_of(samples)
    table.check_last_row(values if values.dtype == float else values[:, :0].astype(float), [0])
    warn_of_blank_rows(table)
    places = range(1, len(table) + 1)
    if values.dtype == object:  # a row of words has made each column text
        rows = (_parsed(row, table.decimal) for row in values)
        body = pandas.DataFrame(dict(zip(places, rows, strict=True)))
    else:
        body = pandas.DataFrame(values.T, columns=places, copy=False)
    layout = Layout(["sample" if table.has_header else "", *table.text(0)], 0, table.decimal)
    frame = pandas.concat([ids, body], axis=1)
    turned = Table(table.source, frame, layout, as_written, table.mark_is_given)
    turned.is_transposed = True
    turned.rows, turned.column_numbers = table.column_numbers[samples], np.r_[0, table.rows]
    return turned


def _parsed(row: np.ndarray, decimal: str) -> np.ndarray:
    """Numbers if that is plain to see. Table sorts out the rest, more slowly."""
    with suppress(ValueError, TypeError):
        if decimal == ".":
            return require("pandas", "files").to_numeric(row).astype(float)
    return row
