from slep._core.types import Array
from slep._ext.penalties.penalty import Penalty

class Ball(Penalty):
    radius: float
    nonnegative: bool
    def __init__(self, n: int, k: int, radius: float, nonnegative: bool = False) -> None: ...

def simplex_projection(v: Array, z: float) -> tuple[Array, float]: ...
