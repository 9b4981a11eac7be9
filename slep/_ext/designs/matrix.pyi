import numpy as np
from numpy.typing import NDArray

class Matrix:
    array: NDArray[np.generic] | None
    m: int
    n: int
    entries: int
    opaque: bool
    sparse: bool
    in_place: bool
    compact: bool
