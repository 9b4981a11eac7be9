from slep._ext.certified.inner.inner_solver import InnerSolver
from slep._ext.penalties.overlapping import Overlapping

class Inexact(InnerSolver):
    def __init__(self, inner: InnerSolver, groups: Overlapping) -> None: ...
