from slep._core.types import Array, Indices
from slep._ext.designs.design import Design

def exact_variances(design: Design, features: Indices, weights: Array) -> Array: ...
