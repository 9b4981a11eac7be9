from collections.abc import Callable

from slep._core.types import Array, MatrixLike

def matmul(a: Array, b: Array) -> Array: ...

class Normal: ...

class GramNormal(Normal):
    def __init__(self, gram: Array) -> None: ...

class DenseNormal(Normal):
    def __init__(self, a: Array, columns: int) -> None: ...

class SparseNormal(Normal):
    def __init__(self, a: MatrixLike, columns: int) -> None: ...

class Loss:
    rows: int
    columns: int

class Squares(Loss):
    def __init__(
        self,
        normals: Normal | list[Normal],
        correlations: Array,
        at_zero: float,
        summed: Callable[[Array], float],
    ) -> None: ...

class Logistic(Loss):
    def __init__(self, samples: Array, labels: Array, rows: int, columns: int) -> None: ...
