from slep._core.types import Array
from slep._ext.designs.genotypes import Genotypes

def add_products(G: Genotypes, first: int, count: int, out: Array, threads: int) -> None: ...
