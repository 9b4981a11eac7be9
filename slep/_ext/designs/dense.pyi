from slep._ext.designs.matrix import Matrix
from slep._types import Array

class Dense(Matrix):
    def __init__(self, array: Array) -> None: ...
