from slep._ext.penalties.penalty import Penalty

class Nonnegative(Penalty):
    def __init__(self, inner: Penalty, before: bool) -> None: ...
