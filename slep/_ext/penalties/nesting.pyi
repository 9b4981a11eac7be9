from slep._core.types import Array, Indices

class OverlapError(ValueError): ...

class Nesting:
    size: int

def blocks(size: int, starts: Indices | None = None, weights: Array | None = None) -> Nesting: ...
def nested(
    size: int, firsts: Indices, stops: Indices, weights: Array, members: Indices | None = None
) -> Nesting: ...
