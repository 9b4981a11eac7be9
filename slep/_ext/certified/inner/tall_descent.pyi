from slep._ext.certified.inner.blocks import Blocks
from slep._ext.certified.inner.inner_solver import InnerSolver
from slep._ext.certified.iterate import Iterate

class TallDescent(InnerSolver):
    def __init__(self, state: Iterate, blocks: Blocks) -> None: ...
