from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from slep._ext.working_set.iterate import Iterate
from slep._ext.working_set.model import Model
from slep._types import Array, Indices

class Solver:
    lambda_max: float
    def __init__(
        self,
        at: Iterate,
        models: tuple[Model | None, Model | None, Model],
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
    ) -> tuple[Array, Indices, Indices, Array]: ...
