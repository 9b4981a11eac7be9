"""A matrix, its responses and their names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from slep._core.missing import read_choice
from slep._core.types import LabelArray, MatrixLike
from slep.files.messages import listed
from slep.files.variables import Value

# Numbers or the names of classes; for tasks, one array per task.
Response: TypeAlias = LabelArray | list[LabelArray]
FeatureNames: TypeAlias = Sequence[str | int] | LabelArray
# A name or a number from 1.
Column: TypeAlias = str | int
Columns: TypeAlias = Column | Sequence[Column]


def as_list(columns: Columns) -> list[Column]:
    return [columns] if isinstance(columns, str | int) else list(columns)


def side_by_side(columns: Sequence[LabelArray]) -> LabelArray:
    """Numbers stay numbers beside words."""
    has_words = any(column.dtype.kind in "OSU" for column in columns)
    return np.column_stack([column.astype(object) for column in columns] if has_words else columns)


def allows_missing(on_missing: str) -> bool:
    return read_choice(on_missing) != "error"


@dataclass(eq=False, repr=False)
class Data:
    """A data set, as `load` returns it.

    Attributes:
        A: The features, with one row per sample, as a dense or sparse matrix. If any feature is
            categorical, it is a pandas DataFrame. A cell array gives a list with one matrix per
            task.
        y: The response: a vector, a matrix with one column per response, a list for tasks, or None.
        feature_names: The names from the header, or from a variable called feature_names or names.
            Without those, the numbers of the features.
        response_names: One name per column of y.
        weights: One weight per sample if they were asked for, or None.
        left_out: The names of the columns that were taken for IDs or remarks.
        sample_ids: The IDs of a table's samples, or None.
        extra: A dict of the further columns or variables that were asked for.
    """

    A: MatrixLike
    y: Value
    feature_names: FeatureNames
    response_names: list[str]
    weights: Value = None
    left_out: list[str] = field(default_factory=list)
    sample_ids: LabelArray | None = None
    extra: dict[str, Value] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Data: features {listed(self.feature_names, 3)}; y {listed(self.response_names)}>"
