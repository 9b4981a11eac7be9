from slep._ext.penalties.penalty import Penalty

class TraceNorm(Penalty):
    def __init__(self, n: int, k: int = 1) -> None: ...
