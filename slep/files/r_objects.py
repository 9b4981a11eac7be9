"""R's .rds and .RData files, through rdata."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.extras import require
from slep.files.compression import content_of
from slep.files.guards import reading
from slep.files.variables import Value

if TYPE_CHECKING:
    from pandas import Categorical, DataFrame, Series

_PACKINGS = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz"}


def read_r(path: Path) -> dict[str, DataFrame | Series]:
    """Data frames and matrices as DataFrames, and vectors as Series. Other objects are left out."""
    if sys.version_info < (3, 11):  # the extra cannot install rdata there
        raise OSError(f"{path} is a file of R, which needs Python 3.11 or later; save it as CSV")
    rdata, pandas = require("rdata", "files"), require("pandas", "files")
    with path.open("rb") as file:
        content = content_of(path, _PACKINGS.get(file.read(2), ""))
    classes = {
        "data.frame": _data_frame,
        "factor": _factor,
        "Date": lambda days, _: pandas.to_datetime(_filled(days), unit="D").to_numpy(),
        "POSIXct": lambda seconds, _: pandas.to_datetime(_filled(seconds), unit="s").to_numpy(),
    }
    with reading(path, "a file of R's save or saveRDS"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of each class that is read as its plain values
        parsed = rdata.parser.parse_data(content).object
        if parsed.info.type.name != "LIST":
            top = rdata.conversion.convert(parsed, classes)
            is_list = isinstance(top, dict) and not parsed.info.object
            found = top if is_list else {path.stem: top}
        else:
            found = {}
            for name, node in _workspace(parsed):
                with suppress(AssertionError, NotImplementedError):  # functions and the like
                    found[rdata.conversion.convert(name)] = rdata.conversion.convert(node, classes)
        objects = {str(name): _labelled(value, str(name)) for name, value in found.items()}
    if all(value is None for value in objects.values()):
        raise ValueError(f"{path} holds no data frame or dense matrix; save one from R")
    return {name: value for name, value in objects.items() if value is not None}


def _workspace(pairs: Any) -> Iterator[tuple[Any, Any]]:
    while pairs.info.type.name == "LIST":
        yield pairs.tag, pairs.value[0]
        pairs = pairs.value[1]


def _filled(array: Value) -> Value:
    """Whole numbers and logicals come with a mask for their NA."""
    is_masked = np.ma.isMaskedArray(array)
    return np.ma.filled(array.astype(float), np.nan) if is_masked else np.asarray(array)


def _factor(codes: Value, attributes: Mapping[str, Value]) -> Categorical:
    # A level may itself be NA, which makes a missing value here.
    places, levels = require("pandas", "files").factorize(np.array([None, *attributes["levels"]]))
    codes = places[np.nan_to_num(_filled(codes)).astype(np.intp)]
    return require("pandas", "files").Categorical.from_codes(codes, levels)


def _data_frame(columns: Mapping[str, Value], attributes: Mapping[str, Value]) -> DataFrame:
    """A column that is a matrix, such as a Surv, gives several, named as R's write.csv does."""
    if len(columns) < len(attributes["names"]):
        raise ValueError("two columns of a data frame have the same name")
    parts = {}
    for name, value in columns.items():
        part = _labelled(value, name)
        if part is not None and part.ndim == 2:
            for inner, column in part.items():
                parts[f"{name}.{inner}" if part.shape[1] > 1 else name] = column.array
        elif part is not None:
            parts[name] = part.array
    # R stores row names that only count the rows as NA and their number.
    index = None if np.ma.is_masked(attributes["row.names"]) else attributes["row.names"]
    return require("pandas", "files").DataFrame(parts, index)


def _labelled(value: Value, name: str) -> DataFrame | Series | None:
    pandas = require("pandas", "files")
    if isinstance(value, pandas.DataFrame):
        return value
    if getattr(value, "ndim", 0) not in (1, 2):
        return None
    labels = [getattr(value, "indexes", {}).get(axis) for axis in getattr(value, "dims", "ij")]
    labels = [axis if axis is None else axis.rename(None) for axis in labels]
    values = value if isinstance(value, pandas.Categorical) else _filled(value)
    if value.ndim == 1:
        return pandas.Series(values, labels[0], name=name)
    names = [f"V{j + 1}" for j in range(value.shape[1])] if labels[1] is None else labels[1]
    return pandas.DataFrame(values, labels[0], names, copy=False)
