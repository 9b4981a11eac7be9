from slep._core.types import Indices
from slep._ext.penalties.penalty import Penalty

class Heap(Penalty):
    def __init__(self, parents: Indices, nonnegative: bool = True) -> None: ...
