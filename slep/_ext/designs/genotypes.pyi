from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.designs.matrix import Matrix

class Genotypes(Matrix):
    def __init__(
        self,
        parts: list[NDArray[np.uint8]],
        columns: Indices,
        values: Array,
        samples: Indices | None,
        m: int,
        check: Callable[[], None] | None = None,
    ) -> None: ...
    def dense(self, index: Indices) -> Array: ...
    def forward(self, X: Array) -> Array: ...
    def adjoint(self, R: Array, threads: int = 0) -> Array: ...
