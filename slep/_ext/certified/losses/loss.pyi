from slep._core.types import Array, Indices

class Loss:
    quadratic: bool
    has_intercept: bool
    sample_weights: Array
    def __init__(self, y: Array, weights: Array, starts: Indices, intercept: bool) -> None: ...
    def expand(self, prediction: Array) -> tuple[float, Array, Array]: ...
