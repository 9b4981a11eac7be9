from slep._core.types import Array, Indices
from slep._ext.penalties.penalty import Penalty

class ColumnNorms(Penalty):
    def __init__(self, weights: Array, columns: Indices) -> None: ...
