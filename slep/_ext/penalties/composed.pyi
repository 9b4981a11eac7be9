from slep._ext.penalties.penalty import Penalty

class Scaled(Penalty):
    inner: Penalty
    def __init__(self, inner: Penalty, factor: float) -> None: ...

class Composed(Penalty):
    first: Penalty
    second: Penalty
    def __init__(self, first: Penalty, second: Penalty, fuses: bool, ties: bool) -> None: ...
