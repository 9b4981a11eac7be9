from slep._ext.certified.inner.blocks import Blocks
from slep._ext.penalties.column_norms import ColumnNorms

class ColumnBlocks(Blocks):
    def __init__(self, penalty: ColumnNorms) -> None: ...
