"""What the readers of .mat and NumPy files share."""

import math
from typing import Any, NamedTuple


class Variable(NamedTuple):
    """What a file declares, without the data."""

    shape: tuple[int, ...]
    kind: str
    size: int  # the bytes that it takes as doubles; for a container, the least


def declared(shape: Any, kind: str) -> Variable:
    shape = tuple(map(int, shape))
    return Variable(shape, kind, 8 * (sum(shape) if kind == "sparse" else math.prod(shape)))


def checked_sparse(matrix: Any) -> Any:
    """SciPy trusts the indices that a file holds."""
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return matrix
