from slep._ext.certified.losses.loss import Loss
from slep._ext.designs.design import Design
from slep._ext.penalties.penalty import Penalty

class Iterate:
    design: Design
    loss: Loss
    penalty: Penalty
    def __init__(self, design: Design, loss: Loss, penalty: Penalty, ridge: float) -> None: ...
