from slep._ext.certified.inner.block_descent import BlockDescent
from slep._ext.certified.inner.blocks import Blocks
from slep._ext.certified.iterate import Iterate
from slep._ext.penalties.penalty import Penalty

class FaceDescent(BlockDescent):
    def __init__(self, state: Iterate, blocks: Blocks, penalty: Penalty) -> None: ...
