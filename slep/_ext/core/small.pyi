from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from slep._core.types import ArrayLike, Indices

_Scalar = TypeVar("_Scalar", bound=np.generic)

def extent(values: ArrayLike) -> tuple[float, float]: ...
def are_rows(value: object, m: int) -> bool: ...
def gathered(
    matrix: NDArray[_Scalar], rows: Indices, columns: Indices | None = None
) -> NDArray[_Scalar]: ...
