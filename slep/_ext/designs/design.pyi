from slep._core.types import Array, Indices
from slep._ext.core.thread_pool import ThreadPool
from slep._ext.designs.matrix import Matrix

class Design:
    matrix: Matrix
    pool: ThreadPool
    n: int
    k: int
    length: int
    columns_read: int
    starts: Indices
    sums: Array
    squares: Array
    def __init__(
        self,
        matrix: Matrix,
        starts: Indices,
        shared: bool = False,
        share: float = 0.35,
        name: str = "A",
        probe: Array | None = None,
        threads: int = 0,
    ) -> None: ...
    def moments(self, weights: Array, factors: Array | None = None) -> tuple[Array, Array]: ...
    def forget_moments(self) -> None: ...
    def normalise(
        self,
        centre: Array | None = None,
        scale: Array | None = None,
        row_scale: Array | None = None,
    ) -> None: ...
    def norms(self) -> Array: ...
    def forward(self, x: Array) -> Array: ...
    def adjoint(self, r: Array) -> Array: ...
