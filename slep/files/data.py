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
    """What `load` read.

    Attributes:
        A: Samples x features, dense or sparse; from a cell array, a list with one matrix a task.
            If any feature holds categories, a pandas DataFrame with Categoricals of text for them.
        y: A vector, or a matrix with one column a response; for tasks, a list; or None.
        feature_names: From the header, or from a variable called feature_names or names. Otherwise
            the numbers of the features.
        response_names: One a column of y.
        weights: One a sample, if they were asked for.
        left_out: The columns that were taken for IDs or remarks.
        sample_ids: A table's IDs, or None.
        extra: The other columns or variables that were asked for.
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
