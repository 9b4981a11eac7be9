from slep._core.types import Array, Indices
from slep._ext.certified.losses.loss import Loss

class Huber(Loss):
    def __init__(
        self, y: Array, weights: Array, starts: Indices, intercept: bool, delta: float
    ) -> None: ...
