import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.designs.matrix import Matrix

class Compressed(Matrix):
    def __init__(
        self, shape: tuple[int, int], values: Array, places: NDArray[np.int32], starts: Indices
    ) -> None: ...
    def is_canonical(self) -> bool: ...
    def count_columns(self) -> None: ...

class SparseColumns(Compressed): ...

class SparseRows(Compressed):
    def by_columns(self) -> SparseColumns: ...
