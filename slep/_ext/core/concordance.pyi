from typing import Any

from slep._core.types import Array

def ordered_pairs(sets: Any, masses: Array, risks: Array) -> tuple[float, float]: ...
