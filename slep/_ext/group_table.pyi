from slep._types import Array, Indices

def group_table(
    table: object, name: str, positions: int, base: int, columns: int = -1
) -> tuple[Indices, Indices, Array]: ...
