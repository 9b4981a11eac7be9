from slep._ext.penalties.penalty import Penalty

class FusedRows(Penalty):
    def __init__(self, n: int, k: int, l1: float, fusion: float) -> None: ...
