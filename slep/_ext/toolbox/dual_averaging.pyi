from collections.abc import Callable

from slep._core.types import Array
from slep._ext.designs.design import Design
from slep._ext.penalties.penalty import Penalty
from slep._ext.toolbox.losses import Loss
from slep._ext.toolbox.stopping import Progress

class DualAveraging:
    def __init__(
        self,
        design: Design,
        loss: Loss,
        penalty: Penalty,
        lam: float,
        referee: Callable[..., float] | None = None,
    ) -> None: ...
    def run(self, x: Array, progress: Progress) -> None: ...
