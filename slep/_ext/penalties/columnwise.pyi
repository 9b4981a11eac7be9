from slep._ext.penalties.penalty import Penalty

class ColumnWise(Penalty):
    def __init__(self, inner: Penalty, k: int) -> None: ...
