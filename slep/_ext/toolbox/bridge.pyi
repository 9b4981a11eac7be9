from array import array
from collections.abc import Callable
from typing import TypeVar

from slep._core.types import Array, ArrayLike

_Value = TypeVar("_Value")

def as_matrix(value: object, as_row: bool) -> Array: ...
def direct_arguments(parts: tuple[object, ...]) -> list[object]: ...
def is_matrix(value: object) -> bool: ...
def row(
    status: int,
    values: list[_Value],
    encode: Callable[[_Value], tuple[int, tuple[int, ...], ArrayLike]],
) -> array[float]: ...
