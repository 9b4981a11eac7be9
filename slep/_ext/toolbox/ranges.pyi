from slep._core.types import Array, Indices

def read_ranges(
    value: object, name: str, count: int, positions: int, base: int, leaves: bool = False
) -> tuple[float, Indices, Indices, Array]: ...
def norm_summary(
    x: Array, firsts: Indices, stops: Indices, weights: Array
) -> tuple[float, float]: ...
