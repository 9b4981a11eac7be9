"""The coefficients of a fit or a path as a pandas DataFrame."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.extras import require
from slep._core.labels import as_labels
from slep._core.types import Array, Indices
from slep.solve.linear_model import LinearModel, Terms

if TYPE_CHECKING:
    from pandas import DataFrame


def of_fit(fit: LinearModel, terms: Terms, used: Indices, coef: Array) -> "DataFrame":
    pandas = require("pandas", "files")
    values = np.concatenate([*([value] for _, value in terms), coef])
    frame = pandas.DataFrame(
        values,
        _index([*(name for name, _ in terms), *fit.labels_of(used)], "feature"),
        _index(["coef"] if coef.ndim == 1 else fit.output_labels),
    )
    for heading, entries in descriptions(fit, used).items():
        column = pandas.Series([None] * len(terms) + entries, frame.index, object)
        frame.insert(frame.shape[1], heading, column, allow_duplicates=True)
    return frame


def of_path(
    path: LinearModel, lambdas: Array, terms: Terms, used: Indices, coef: Array
) -> "DataFrame":
    pandas = require("pandas", "files")
    values = np.concatenate([*(value[:, None] for _, value in terms), coef], axis=1)
    columns = _index([*(name for name, _ in terms), *path.labels_of(used)], "feature")
    if values.ndim == 3:
        columns = pandas.MultiIndex.from_product([_index(path.output_labels), columns])
        values = values.transpose(0, 2, 1).reshape(len(values), -1)
    return pandas.DataFrame(values, pandas.Index(lambdas, name="lambda"), columns)


def descriptions(model: LinearModel, used: Indices) -> dict[str, list[Any]]:
    """The column, level and group of these ascending features, as far as the model has such.

    A feature that is in several groups has a tuple of them.
    """
    found: dict[str, list[Any]] = {}
    if (coding := model.coding) is not None and coding.is_categorical.any():
        columns = coding.column_of[used]
        found["column"] = as_labels(coding.columns[columns])
        places = zip(columns, used - coding.starts[columns], strict=True)
        found["level"] = [(coding.levels[j] or [None])[i] for j, i in places]
    if model.groups is not None:
        owners: list[list[Hashable]] = [[] for _ in used]
        for label, members in model.groups_among(used).items():
            for place in used.searchsorted(members):
                owners[place].append(label)
        found["group"] = [own[0] if len(own) == 1 else tuple(own) or None for own in owners]
    return found


def _index(labels: Sequence[Hashable], name: str | None = None) -> Any:
    return require("pandas", "files").Index(labels, name=name, tupleize_cols=False)
