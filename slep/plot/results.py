"""What the pictures need of a toolbox result. Each solver has its own class, with no base."""

from typing import Protocol, runtime_checkable

from slep._core.types import Array
from slep.selection import Stability


@runtime_checkable
class HasSolution(Protocol):
    @property
    def x(self) -> Array: ...


@runtime_checkable
class HasObjectives(Protocol):
    @property
    def funVal(self) -> Array: ...


@runtime_checkable
class HasPath(Protocol):
    """The last axis of X is the path."""

    @property
    def X(self) -> Array: ...


@runtime_checkable
class HasStability(Protocol):
    @property
    def details(self) -> Stability: ...
