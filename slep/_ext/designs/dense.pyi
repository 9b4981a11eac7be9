from slep._core.types import Array
from slep._ext.designs.matrix import Matrix

class Dense(Matrix):
    def __init__(self, array: Array) -> None: ...
