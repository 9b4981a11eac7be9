from slep._core.types import Array, Indices
from slep._ext.core.thread_pool import ThreadPool

BEATS_BLAS: bool

def upper_gram(
    pool: ThreadPool,
    A: Array,
    y: Array,
    rows: Indices,
    centre: Array,
    scale: Array,
    row_scale: Array,
) -> Array: ...
