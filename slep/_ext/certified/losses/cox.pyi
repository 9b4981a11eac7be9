from typing import Any

from slep._core.types import Array, Indices
from slep._ext.certified.losses.loss import Loss

class Cox(Loss):
    sets: Any
    def __init__(self, sets: Any, weights: Array, starts: Indices) -> None: ...
