from slep._core.types import Array
from slep._ext.designs.genotypes import Genotypes
from slep._ext.designs.matrix import Matrix

class Whitened(Matrix):
    def __init__(
        self, inner: Genotypes, basis: Array, rotation: Array | None, factors: Array
    ) -> None: ...
