from slep._ext.designs.design import Design
from slep._types import Array, Indices

def exact_variances(design: Design, features: Indices, weights: Array) -> Array: ...
