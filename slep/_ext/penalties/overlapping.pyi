from slep._core.types import Array, Indices
from slep._ext.penalties.penalty import Penalty

class Overlapping(Penalty):
    l1: float
    def __init__(
        self,
        n: int,
        members: Indices,
        firsts: Indices,
        stops: Indices,
        weights: Array,
        l1: float,
        k: int = 1,
        accuracy: float = 1e-14,
    ) -> None: ...
    def set_accuracy(self, accuracy: float) -> None: ...
    def history(self) -> dict[str, Array]: ...
    def reported_proximal(self, v: Array, cut: float, tau: float) -> tuple[Array, float, Array]: ...
