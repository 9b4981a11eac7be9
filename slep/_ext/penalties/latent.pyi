import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.penalties.penalty import Penalty

class Latent(Penalty):
    def __init__(
        self, starts: Indices, owners: Indices, weights: Array, is_free: NDArray[np.bool_], k: int
    ) -> None: ...
    def part_lengths(self, rows: Indices, values: Array) -> Array: ...
