from slep._core.types import Indices
from slep._ext.penalties.penalty import Penalty

class SomeRows(Penalty):
    def __init__(self, inner: Penalty, rows: Indices, n: int) -> None: ...
