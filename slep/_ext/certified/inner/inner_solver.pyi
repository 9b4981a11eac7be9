from slep._ext.certified.iterate import Iterate

class InnerSolver:
    def __init__(self, state: Iterate) -> None: ...
