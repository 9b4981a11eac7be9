from slep._core.types import Array

class Sweeps:
    C: Array
    roots: Array
    betas: Array
    schur: Array
    change: float
    drift: float
    def __init__(self, S: Array, lam: float, W: Array) -> None: ...
    def sweep(self, slack: float = 0) -> None: ...
