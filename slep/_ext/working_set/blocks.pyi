from slep._ext.penalties.penalty import Penalty
from slep._ext.penalties.tree import Tree

class Blocks: ...

class RowBlocks(Blocks):
    def __init__(self, penalty: Penalty) -> None: ...

class TreeBlocks(Blocks):
    def __init__(self, tree: Tree, nonnegative: bool) -> None: ...
