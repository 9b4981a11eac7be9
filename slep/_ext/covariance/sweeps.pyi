from slep._types import Array

class Sweeps:
    change: float
    drift: float
    def __init__(self, S: Array, lam: float, W: Array, betas: Array) -> None: ...
    def sweep(self, precisions: Array | None = None) -> None: ...
