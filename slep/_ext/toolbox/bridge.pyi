from array import array
from collections.abc import Callable
from typing import Any

from slep._core.types import Array, ArrayLike

def as_matrix(value: object, as_row: bool) -> Array: ...
def direct_arguments(parts: tuple[object, ...]) -> list[Any]: ...
def is_matrix(value: object) -> bool: ...
def row(
    status: int,
    values: list[object],
    encode: Callable[..., tuple[int, tuple[int, ...], ArrayLike]],
) -> array[float]: ...
