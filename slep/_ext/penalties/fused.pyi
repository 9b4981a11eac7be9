from slep._core.types import Array
from slep._ext.penalties.penalty import Penalty

class Fused(Penalty):
    l1: float
    fusion: float
    def __init__(self, n: int, l1: float, fusion: float) -> None: ...

def fuse_rows(V: Array, l1: float, fusion: float) -> tuple[Array, Array, Array]: ...
