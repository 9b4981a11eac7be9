"""Sparse learning: the SLEP 4.1 toolbox with its exact iterates, and a certified solver."""

from importlib import import_module
from typing import TYPE_CHECKING

from slep._names import PUBLIC, SUBPACKAGES

__version__ = "0.1.0"

if not TYPE_CHECKING:
    __all__ = list(PUBLIC)

    def __getattr__(name: str) -> object:
        if name in SUBPACKAGES:
            return import_module(f"slep.{name}")
        if name not in PUBLIC:
            raise AttributeError(f"module 'slep' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"slep.{PUBLIC[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *PUBLIC, *SUBPACKAGES})
