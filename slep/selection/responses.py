"""Tell from a response whether it holds classes or a quantity."""

from enum import Enum, auto
from numbers import Real

import numpy as np

from slep._core.labels import label_array
from slep._core.types import ArrayLike

# Up to this many distinct whole numbers may be the codes of classes.
FEW = 20


class ResponseKind(Enum):
    CLASSES = auto()
    QUANTITY = auto()
    EITHER = auto()


def response_kind(y: ArrayLike) -> ResponseKind:
    """Words or two values are classes. One column of a few whole numbers could be either."""
    values = label_array(y, "y") if isinstance(y, list | tuple) else np.asarray(y)
    is_categorical = str(getattr(y, "dtype", "")) == "category"
    if is_categorical or values.dtype.kind in "bSU":
        return ResponseKind.CLASSES
    if values.dtype.kind == "O" and not all(isinstance(value, Real) for value in values.flat):
        has_words = any(isinstance(value, str) for value in values.flat)
        return ResponseKind.CLASSES if has_words else ResponseKind.QUANTITY
    if values.dtype.kind not in "fiuO":  # its reader says what is wrong with it
        return ResponseKind.QUANTITY
    distinct = np.unique(values.astype(float))
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) == 2:
        return ResponseKind.CLASSES
    are_codes = 2 < len(distinct) <= FEW and (distinct == distinct.round()).all()
    is_column = values.ndim > 0 and values.size == len(values)
    # Classes have several members each.
    if are_codes and is_column and values.size >= 2 * len(distinct):
        return ResponseKind.EITHER
    return ResponseKind.QUANTITY
