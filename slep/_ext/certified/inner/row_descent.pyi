from slep._ext.certified.inner.blocks import Blocks
from slep._ext.certified.inner.inner_solver import Model
from slep._ext.certified.iterate import Iterate

class RowDescent(Model):
    alike: bool
    most: int
    def __init__(self, at: Iterate, blocks: Blocks) -> None: ...
