from collections.abc import Callable

from slep._core.types import Array
from slep._ext.toolbox.trace.losses import Loss

class TraceDescent:
    def __init__(
        self,
        loss: Loss,
        start: Array | None,
        lam: float,
        L: float,
        gamma: float,
        referee: Callable[..., float] | None = None,
    ) -> None: ...
    def run(self, limit: float, epsilon: float, target: float) -> tuple[Array, Array]: ...
