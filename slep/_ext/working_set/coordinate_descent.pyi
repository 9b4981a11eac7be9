from slep._ext.penalties.weighted_l1 import WeightedL1
from slep._ext.working_set.block_descent import BlockDescent
from slep._ext.working_set.iterate import Iterate

class CoordinateDescent(BlockDescent):
    def __init__(self, at: Iterate, penalty: WeightedL1, nonnegative: bool) -> None: ...
