"""Tables from files whose columns have types: Parquet and ARFF, and the frames of R and MATLAB."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scipy

from slep._core import cells
from slep._core.extras import require
from slep._core.limits import check_fits
from slep.files.compression import content_of
from slep.files.guards import reading
from slep.files.layout import Layout
from slep.files.messages import listed, refusal
from slep.files.not_text import not_text
from slep.files.table import Table
from slep.files.transposing import transposed

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def read_parquet(path: Path) -> DataFrame:
    arrow, parquet = require("pyarrow", "files"), require("pyarrow.parquet", "files")
    with reading(path, "a Parquet file"):
        declared = parquet.read_metadata(path)
    check_fits(16 * declared.num_rows * declared.num_columns, str(path))
    with reading(path, "a Parquet file"), parquet.ParquetFile(path) as file:
        frame = file.read().to_pandas()
        # Arrow restores a dictionary of words, but not one of numbers.
        stored = base64.b64decode((declared.metadata or {}).get(b"ARROW:schema", b""))
        fields = arrow.ipc.read_schema(arrow.py_buffer(stored)) if stored else []
    coded = [f.name for f in fields if arrow.types.is_dictionary(f.type) and f.name in frame]
    return frame.astype(dict.fromkeys(coded, "category")) if coded else frame


def read_arff(path: Path, encoding: str) -> DataFrame:
    pandas = require("pandas", "files")
    try:
        text = content_of(path).decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise not_text(path, encoding) from None
    with reading(path, "a dense ARFF file of numbers, dates and ASCII nominals"):
        rows, declared = scipy.io.arff.loadarff(io.StringIO(text, newline=None))
    columns = {}
    for name in declared.names():
        kind, levels = declared[name]
        columns[name] = rows[name]
        if kind == "nominal":  # a missing one is ?, which is no level
            codes = pandas.Index(levels).get_indexer(rows[name].astype(str))
            columns[name] = pandas.Categorical.from_codes(codes, levels)
    return pandas.DataFrame(columns)


def table_of(frame: DataFrame, source: str, decimal: str | None, transpose: bool) -> Table:
    """An index that does more than count the rows gives the IDs."""
    if 0 in frame.shape:
        raise ValueError(f"{source} is empty")
    index = frame.index
    counts_rows = type(index).__name__ == "RangeIndex" and index.start < 2 and index.step == 1
    ids = [] if counts_rows and not index.name else [name or "row.names" for name in index.names]
    names = [" ".join(cells.text_of(name).split()) for name in [*ids, *frame.columns]]
    names = [name or f"column {j}" for j, name in enumerate(names, 1 - len(ids))]
    frame = frame.reset_index(drop=not ids, allow_duplicates=True)
    frame.columns = range(len(names))
    for j, dtype in enumerate(frame.dtypes):
        if not isinstance(dtype, np.dtype) or dtype.kind == "O":
            frame.isetitem(j, _plain(frame[j]))
    layout = Layout(names, 0, decimal or ".")
    table = Table(source, frame, layout, lambda _: frame, bool(decimal), is_typed=True)
    table.column_numbers -= len(ids)
    table.declared_ids = list(range(len(ids)))
    return transposed(table) if transpose else table


def _plain(column: Series) -> Series:
    """Numbers in NumPy's types with NaN for a gap, and other objects as text."""
    if column.dtype.kind in "fiub":
        return column.astype(float if column.hasnans else column.dtype.numpy_dtype)
    return column.map(cells.text_of, na_action="ignore") if column.dtype == object else column


def table_among(
    objects: Mapping[str, DataFrame | Series],
    path: Path,
    wanted: str | None,
    decimal: str | None,
    transpose: bool,
) -> Table:
    """One table of a workspace. Other objects with as many rows are columns for those who ask."""
    names = [name for name in objects if objects[name].ndim == 2] or list(objects)
    if wanted:
        alike = [name for name in objects if cells.folded(name) == cells.folded(wanted)]
        names = [wanted] if wanted in alike else alike
    elif usual := [name for name in names if name in ("A", "X", "x")]:
        names = usual
    if len(names) != 1:
        fault = f"no table {wanted!r}; it has" if wanted else "the tables"
        raise refusal(f"{path} has {fault} {listed(names or objects)}", "set $sheet to one")
    name, pandas = names[0], require("pandas", "files")
    source = f"{path} ({name})" if len(objects) > 1 else str(path)
    table = table_of(pandas.DataFrame(objects[name]), source, decimal, transpose)
    samples = pandas.Index(table.column(0)) if transpose else objects[name].index
    for other, value in objects.items():
        if other != name and other not in table and len(value) == len(samples):
            if samples.is_unique and set(value.index) == set(samples):
                value = value.loc[samples]
            value = value.add_prefix(f"{other}.") if value.ndim == 2 else value.to_frame(other)
            table = table.beside(table_of(value.reset_index(drop=True), source, decimal, False))
    return table
