from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._ext.designs.matrix import Matrix

KINDS: dict[np.dtype[Any], int]

class Narrow(Matrix):
    def __init__(self, array: NDArray[Any]) -> None: ...
