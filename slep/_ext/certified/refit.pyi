from slep._core.types import Array, Indices
from slep._ext.certified.inner.inner_solver import InnerSolver
from slep._ext.certified.iterate import Iterate
from slep._ext.certified.stationarity import Stationarity

class Refit(Stationarity):
    def __init__(
        self,
        state: Iterate,
        inner_solvers: tuple[InnerSolver | None, InnerSolver | None, InnerSolver],
        weights: Array,
        columns: Indices,
        lengths: Array,
        nonnegative: bool,
    ) -> None: ...
    def evaluate(self, rows: Indices, values: Array) -> tuple[float, Array]: ...
    def solve(self, rows: Indices, values: Array, tol: float, budget: int) -> bool: ...
