import numpy as np
from numpy.typing import NDArray

from slep._ext.designs.matrix import Matrix
from slep._types import Array, Indices

class Compressed(Matrix):
    def __init__(
        self, shape: tuple[int, int], values: Array, places: NDArray[np.int32], starts: Indices
    ) -> None: ...
    def is_canonical(self) -> bool: ...

class SparseColumns(Compressed): ...

class SparseRows(Compressed):
    def count_columns(self) -> None: ...
