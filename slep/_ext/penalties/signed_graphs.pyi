from slep._core.types import Array, Indices
from slep._ext.penalties.penalty import Penalty

class Graph:
    def __init__(self, size: int, first: Indices, second: Indices, weights: Array) -> None: ...

class SignedRows(Penalty):
    def __init__(self, columns: Graph, n: int) -> None: ...

class SignedGrid(Penalty):
    def __init__(self, columns: Graph, rows: Graph) -> None: ...
