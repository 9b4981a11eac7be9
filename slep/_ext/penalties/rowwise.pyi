from slep._ext.penalties.penalty import Penalty

class RowWise(Penalty):
    def __init__(self, inner: Penalty, n: int) -> None: ...
