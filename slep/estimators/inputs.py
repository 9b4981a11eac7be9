"""Check arguments as scikit-learn does, which pairs samples by position."""

import math
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils.validation import check_array, column_or_1d

from slep._core.labels import label_array
from slep._core.raw import refuse_missing_response
from slep._core.sparse import is_sparse
from slep._core.types import Array, ArrayLike, LabelArray
from slep.losses.classes import distinct_classes

SPARSE_FORMATS = ("csc", "csr")


def response_by_position(y: Any, is_numeric: bool, on_missing: str) -> LabelArray:
    if on_missing == "error":
        refuse_missing_response(y, "y")
    y = label_array(y, "y")
    return y if is_numeric else column_or_1d(y, warn=True)


def class_totals(marks: LabelArray, weights: Array) -> Array:
    return weights @ (np.column_stack([~marks, marks]) if marks.ndim == 1 else marks)


def is_plain(array: object, ndim: int, types: str) -> bool:
    """Whether scikit-learn's checks would pass it as it is. They take longer than a small fit."""
    if type(array) is not np.ndarray or array.ndim != ndim or array.dtype.char not in types:
        return False
    if not (array.size and array.flags.forc):
        return False
    entries = array.ravel("K")
    return math.isfinite(np.vdot(entries, entries))


def is_plain_sparse(X: Any) -> bool:
    """The same for a sparse matrix, whose indices the solver checks."""
    is_compressed = is_sparse(X) and X.format in SPARSE_FORMATS and X.ndim == 2
    return is_compressed and is_plain(X.data, 1, "d")


def check_classes(y: ArrayLike) -> None:
    """scikit-learn takes the NaN in a list of words for a word, and fails to sort None."""
    if not scipy.sparse.issparse(y) and (labels := label_array(y, "y")).dtype == object:
        distinct_classes(labels)


def read_weights(sample_weight: Any, m: int) -> Array | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(m, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (m,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}; it needs {m} entries, one per sample"
        )
    if not weights.any():
        raise ValueError("every sample_weight is zero; at least one must be above zero")
    return weights
