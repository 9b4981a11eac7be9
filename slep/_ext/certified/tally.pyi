import numpy as np
from numpy.typing import NDArray

from slep._core.types import Indices

def table_places(
    offsets: Indices,
    entries: Indices,
    order: Indices,
    k: int,
    most: int,
    is_counted: NDArray[np.bool_],
) -> tuple[Indices, Indices | None, int]: ...
