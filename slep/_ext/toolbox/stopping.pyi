from slep._core.types import Array

class Progress:
    def __init__(
        self, rule: int, tolerance: float, limit: float, restart_period: float = 0
    ) -> None: ...
    def history(self) -> tuple[Array, Array]: ...
