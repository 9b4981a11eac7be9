from slep._ext.certified.inner.blocks import Blocks
from slep._ext.certified.inner.inner_solver import InnerSolver
from slep._ext.certified.iterate import Iterate

class RowDescent(InnerSolver):
    alike: bool
    most: int
    def __init__(self, state: Iterate, blocks: Blocks) -> None: ...
