from slep._ext.penalties.penalty import Penalty
from slep._types import Array

class Fused(Penalty):
    l1: float
    fusion: float
    def __init__(self, n: int, l1: float, fusion: float) -> None: ...

def fuse_rows(V: Array, l1: float, fusion: float) -> tuple[Array, Array, float, int]: ...
