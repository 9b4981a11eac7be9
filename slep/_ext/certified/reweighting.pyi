from slep._core.types import Array, Indices
from slep._ext.certified.stationarity import Stationarity

class Reweighting(Stationarity):
    objective: float
    is_unbounded: bool
    def __init__(
        self,
        newton: object,
        working_set: object,
        weights: Array,
        columns: Indices,
        lengths: Array,
        curvatures: Array,
        knee: float,
        gamma: float,
    ) -> None: ...
    def expect_fits(self, count: float) -> None: ...
    def advance(self, lam: float, tol: float, budget: int) -> None: ...
