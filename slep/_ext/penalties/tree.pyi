from slep._ext.penalties.nesting import Nesting
from slep._ext.penalties.penalty import Penalty

class NestedNorms(Penalty):
    l1: float

class Tree(NestedNorms):
    def __init__(self, nesting: Nesting, k: int = 1, l1: float = 0) -> None: ...

class RowTrees(NestedNorms):
    def __init__(self, nesting: Nesting, n: int, l1: float = 0) -> None: ...
