from slep._ext.working_set.blocks import Blocks
from slep._ext.working_set.iterate import Iterate
from slep._ext.working_set.model import Model

class RowDescent(Model):
    alike: bool
    most: int
    def __init__(self, at: Iterate, blocks: Blocks) -> None: ...
