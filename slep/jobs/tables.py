"""The tables and figures that several jobs make of their coefficients."""

from collections.abc import Iterable, Sequence
from importlib import import_module

import numpy as np

from slep._core.types import Array
from slep.files import Data
from slep.jobs.result import Column, Columns, Drawing


def drawing(name: str, *arguments: object, **keywords: object) -> Drawing:
    """A function of slep.plot, which is imported only if a figure is asked for."""
    return Drawing(
        name, lambda ax: getattr(import_module("slep.plot"), name)(*arguments, ax=ax, **keywords)
    )


def names_of(data: Data) -> Column:
    return np.asarray(data.feature_names, dtype=object)


def column_names(data: Data, k: int) -> list[str]:
    """Headers for the k columns of the coefficients."""
    if k == 1:
        return ["coefficient"]
    names = data.response_names if len(data.response_names) == k else range(1, k + 1)
    return [f"coefficient {name}" for name in names]


def coefficient_columns(
    names: Column, x: Array, headers: Sequence[str], c: Array | float | None = None
) -> Columns:
    """One row per feature, below a row for the intercepts if there are any."""
    x = x.reshape(len(x), len(headers))
    if c is not None:
        names, x = np.concatenate([["(intercept)"], names]), np.vstack([np.ravel(c), x])
    return joined({"feature": names}, headers, x.T)


def joined(columns: Columns, headers: Iterable[str], more: Iterable[Column]) -> Columns:
    """Add more columns. A header that is taken, as by a feature called lambda, gets a mark."""
    columns = dict(columns)
    for header, column in zip(headers, more, strict=True):
        while header in columns:
            header += "_"
        columns[header] = column
    return columns


def largest_first(names: Column, x: Array, headers: Sequence[str]) -> Columns:
    """The features with a coefficient that is not 0."""
    sizes = np.abs(x.reshape(len(x), -1)).max(axis=1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return coefficient_columns(names[order], x[order], headers)


def name_variables(data: Data) -> dict[str, object]:
    """The names, for a .mat file."""
    return {"feature_names": data.feature_names, "response_names": data.response_names or None}
