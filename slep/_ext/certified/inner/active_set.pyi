from slep._ext.certified.inner.inner_solver import InnerSolver
from slep._ext.certified.iterate import Iterate
from slep._ext.penalties.weighted_l1 import WeightedL1

class ActiveSet(InnerSolver):
    def __init__(self, state: Iterate, penalty: WeightedL1, nonnegative: bool) -> None: ...
