from slep._core.types import Array, Indices

class Loss:
    length: int
    intercepts: int
    factor: float

class Squares(Loss):
    def __init__(self, y: Array) -> None: ...

class Logistic(Loss):
    def __init__(self, y: Array, weights: Array, starts: Indices) -> None: ...

class LogisticAndSquares(Logistic): ...
