from slep._ext.certified.inner.blocks import Blocks
from slep._ext.certified.inner.inner_solver import Model
from slep._ext.certified.iterate import Iterate

class BlockDescent(Model):
    def __init__(self, at: Iterate, blocks: Blocks) -> None: ...
