"""MATLAB's strings, categoricals and tables, through mat-io."""

from __future__ import annotations

import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from slep._core.extras import require
from slep.files.guards import reading
from slep.files.mat_elements import check_variables
from slep.files.variables import Value

if TYPE_CHECKING:
    from pandas import DataFrame

TABLE = "table object"
TEXTS = ("string object", "categorical object")


def read_objects(path: Path, names: list[str]) -> dict[str, Value]:
    """A table is a DataFrame, and the others are text as a char array is. What fails is None."""
    if not names or sys.version_info < (3, 11):  # the extra cannot install mat-io there
        return dict.fromkeys(names)
    pandas = require("pandas", "files")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Importing mat-io sets this option for the whole program.
        with pandas.option_context("future.infer_string", True):
            matio = require("matio", "files")
        try:
            with reading(path, "a .mat file"):
                check_variables(path, names)
                found = matio.load_from_mat(str(path), variable_names=names)
        except OSError:  # the format is undocumented, and these objects may not be needed
            return dict.fromkeys(names)
    return {name: _value(found.get(name)) for name in names}


def _value(found: Value) -> DataFrame | str | list[str] | None:
    pandas = require("pandas", "files")
    if isinstance(found, pandas.DataFrame):
        for name in found.columns[found.dtypes == np.dtype(object)]:
            found[name] = found[name].map(_unwrapped)
        return found
    is_text = isinstance(found, np.ndarray) and found.dtype.kind in "TU"
    if not (is_text or isinstance(found, pandas.Categorical)):
        return None
    entries = np.asarray(found, object).ravel("F")
    texts = [str(entry) if isinstance(entry, str) else "" for entry in entries]
    return texts[0] if len(texts) == 1 else texts


def _unwrapped(cell: Value) -> Value:
    """A column that is a cell array has an array in each row."""
    if isinstance(cell, np.ndarray) and cell.size < 2:
        return cell.item() if cell.size else None
    return cell
