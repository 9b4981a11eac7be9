from collections.abc import Callable

from slep._core.types import Array
from slep._ext.penalties.penalty import Penalty
from slep._ext.toolbox.live_set import LiveSet
from slep._ext.toolbox.losses import Loss
from slep._ext.toolbox.stopping import Progress

class Accelerated:
    def __init__(
        self,
        live_set: LiveSet,
        loss: Loss,
        penalty: Penalty,
        *,
        lam: float,
        ridge: float,
        L: float,
        lifted: bool,
        adaptive: bool,
        watch_all: bool,
        restart_constant: float,
        reduction: Callable[[Array], tuple[LiveSet, Loss]] | None,
        referee: Callable[..., float] | None = None,
    ) -> None: ...
    def run(self, x: Array, c: Array, prediction: Array, progress: Progress) -> None: ...
