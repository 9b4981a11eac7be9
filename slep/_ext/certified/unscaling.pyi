from slep._core.types import Array, Indices

def unscale(
    offsets: Indices,
    rows: Indices,
    values: Array,
    intercepts: Array,
    unit: float,
    scale: Array | None,
    centre: Array | None,
) -> None: ...
