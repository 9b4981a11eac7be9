from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.certified.inner.inner_solver import InnerSolver
from slep._ext.certified.iterate import Iterate

class Solutions(NamedTuple):
    objective: Array
    gap: Array
    converged: NDArray[np.bool_]
    unbounded: NDArray[np.bool_]
    passes: Indices
    intercepts: Array
    offsets: Indices
    rows: Indices
    values: Array

class _FreeColumns(Protocol):
    def spanning(self, members: NDArray[np.bool_]) -> object: ...
    def stop_using_sparse_columns(self) -> bool: ...

class Solver:
    lambda_max: float
    newton: object
    working_set: object
    def __init__(
        self,
        state: Iterate,
        inner_solvers: tuple[InnerSolver | None, InnerSolver | None, InnerSolver],
        last_resort: Callable[[Indices, Array, float, float, float], object],
        free_columns: _FreeColumns,
        unpenalised: NDArray[np.bool_] | None,
        nonnegative: bool,
        screening: bool,
        budget: int,
    ) -> None: ...
    def find_lambda_max(self) -> None: ...
    def count_above(self, lam: float) -> int: ...
    def follow(
        self,
        lambdas: Array,
        tol: float,
        start: Array | None,
        most: Array,
        report: Callable[[int], None] | None,
    ) -> Solutions: ...
