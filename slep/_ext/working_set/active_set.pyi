from slep._ext.penalties.weighted_l1 import WeightedL1
from slep._ext.working_set.iterate import Iterate
from slep._ext.working_set.model import Model

class ActiveSet(Model):
    def __init__(self, at: Iterate, penalty: WeightedL1, nonnegative: bool) -> None: ...
