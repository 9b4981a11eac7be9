"""MATLAB's struct, for options and for results."""

from collections.abc import Collection
from types import SimpleNamespace
from typing import Any


class Struct(SimpleNamespace):
    """Fields as attributes, and as in a dict: ``s.x``, ``s["x"]``, ``"x" in s``, ``dict(s)``."""

    def __getitem__(self, name: str) -> Any:
        return self.__dict__[name]

    def __setitem__(self, name: str, value: object) -> None:
        self.__dict__[name] = value

    def __contains__(self, name: str) -> bool:
        return name in self.__dict__

    def keys(self) -> Collection[str]:
        return self.__dict__.keys()
