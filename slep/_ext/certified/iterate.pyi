from slep._ext.certified.losses.loss import Fidelity
from slep._ext.designs.design import Design
from slep._ext.penalties.penalty import Penalty

class Iterate:
    design: Design
    fidelity: Fidelity
    penalty: Penalty
    def __init__(
        self, design: Design, fidelity: Fidelity, penalty: Penalty, ridge: float
    ) -> None: ...
