from typing import Any

class Matrix:
    array: Any
    m: int
    n: int
    entries: int
    opaque: bool
    sparse: bool
    in_place: bool
