from slep._ext.penalties.nesting import Nesting
from slep._ext.penalties.tree import Tree
from slep._types import Array, Indices

class Groups(Tree):
    q: float
    multiplier: float
    def __init__(self, blocks: Nesting, k: int = 1, q: float = 2, l1: float = 0) -> None: ...
    def norms(self, x: Array) -> Array: ...

def project_on_cones(u: Array, v: Array, starts: Indices | None = None) -> tuple[Array, Array]: ...
