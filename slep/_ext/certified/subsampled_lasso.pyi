from slep._core.types import Array, Indices

class SubsampledLasso:
    def __init__(
        self,
        strips: Array,
        rough: Array,
        n: int,
        y: Array,
        lambdas: Array,
        relative: bool,
        has_intercept: bool,
        standardize: bool,
        tol: float,
        capacity: int,
        most: int,
    ) -> None: ...
    def path(self, rows: Indices) -> tuple[Indices, Indices] | None: ...

STRIP_COLUMNS: int
