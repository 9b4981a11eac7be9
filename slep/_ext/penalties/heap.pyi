from slep._ext.penalties.penalty import Penalty
from slep._types import Indices

class Heap(Penalty):
    def __init__(self, parents: Indices, nonnegative: bool = True) -> None: ...
