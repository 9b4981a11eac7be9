from slep._ext.certified.inner.inner_solver import Model
from slep._ext.certified.iterate import Iterate
from slep._ext.penalties.weighted_l1 import WeightedL1

class ActiveSet(Model):
    def __init__(self, at: Iterate, penalty: WeightedL1, nonnegative: bool) -> None: ...
