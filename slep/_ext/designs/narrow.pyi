import numpy as np
from numpy.typing import NDArray

from slep._ext.designs.matrix import Matrix

KINDS: dict[np.dtype[np.generic], int]

class Narrow(Matrix):
    def __init__(self, array: NDArray[np.generic]) -> None: ...
