from slep._core.types import Array

class Penalty:
    n: int
    k: int
    screens: bool
    has_faces: bool
    is_ball: bool
    threshold: float
    def evaluate(self, x: Array) -> float: ...
    def proximal(self, v: Array, tau: float) -> Array: ...
    def dual(self, v: Array) -> float: ...
