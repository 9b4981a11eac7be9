class Matrix:
    m: int
    n: int
    entries: int
    opaque: bool
    sparse: bool
    in_place: bool
