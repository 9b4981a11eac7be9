from slep._core.types import Array
from slep._ext.certified.losses.loss import Loss
from slep._ext.designs.design import Design
from slep._ext.penalties.penalty import Penalty

class MonotoneDescent:
    def __init__(self, design: Design, loss: Loss, fused: Penalty) -> None: ...
    def lambda_max(self) -> float: ...
    def solve(
        self, lam: float, tol: float, budget: int, x: Array, c: Array
    ) -> tuple[float, float, int]: ...
