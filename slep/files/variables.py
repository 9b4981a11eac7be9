"""What the readers of .mat and NumPy files share."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse

from slep._core.types import MatrixLike

# Only the file decides: an array, a sparse matrix, text, a list or dict of values, or None.
Value: TypeAlias = Any


class Variable(NamedTuple):
    """What a file declares, without the data."""

    shape: tuple[int, ...]
    kind: str
    size: int  # the bytes that it takes as doubles; for a container, the least


def declared(shape: Iterable[int], kind: str) -> Variable:
    sides = tuple(map(int, shape))
    return Variable(sides, kind, 8 * (sum(sides) if kind == "sparse" else math.prod(sides)))


def checked_sparse(matrix: MatrixLike) -> MatrixLike:
    """SciPy trusts the indices that a file holds."""
    if matrix.format in ("csr", "csc", "bsr"):
        matrix.check_format()
    return matrix


def is_matrix(value: Value) -> bool:
    return isinstance(value, np.ndarray) or scipy.sparse.issparse(value)
