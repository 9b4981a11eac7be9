from slep._ext.penalties.penalty import Penalty
from slep._types import Array

class WeightedL1(Penalty):
    def __init__(self, weights: Array, k: int = 1) -> None: ...
