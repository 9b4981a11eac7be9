from slep._core.types import Array, Indices

class Stationarity:
    residual: float
    passes: int
    smooth_part: float
    def point(self) -> tuple[Indices, Array, Array]: ...
