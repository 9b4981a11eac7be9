from slep._ext.certified.inner.block_descent import BlockDescent
from slep._ext.certified.iterate import Iterate
from slep._ext.penalties.weighted_l1 import WeightedL1

class CoordinateDescent(BlockDescent):
    def __init__(self, state: Iterate, penalty: WeightedL1, nonnegative: bool) -> None: ...
