from slep._ext.certified.inner.block_descent import BlockDescent
from slep._ext.certified.iterate import Iterate

class PanelDescent(BlockDescent):
    def __init__(self, state: Iterate, has_norms: bool) -> None: ...
