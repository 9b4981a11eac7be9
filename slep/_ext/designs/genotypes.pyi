import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.designs.matrix import Matrix

class Panelled(Matrix):
    def dense(self, index: Indices) -> Array: ...

class Genotypes(Panelled):
    def __init__(self, codes: NDArray[np.uint8], coding: Array, m: int) -> None: ...

class Transformed(Panelled):
    def __init__(self, T: Array, inner: Genotypes) -> None: ...
