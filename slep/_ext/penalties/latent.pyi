import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.penalties.penalty import Penalty

class Latent(Penalty):
    def __init__(
        self, table: scipy.sparse.csr_array, weights: Array, is_free: NDArray[np.bool_], k: int
    ) -> None: ...
    def part_lengths(self, rows: Indices, values: Array) -> Array: ...
