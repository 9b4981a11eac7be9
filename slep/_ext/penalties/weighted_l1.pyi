from slep._core.types import Array
from slep._ext.penalties.penalty import Penalty

class WeightedL1(Penalty):
    def __init__(self, weights: Array, k: int = 1) -> None: ...
