"""The entry for MATLAB. NumPy and SciPy load at the first call, once the process is ready."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from slep._core.foreign_blas import avoid_foreign_blas, bind_deeply


# No annotations: MATLAB converts arguments according to them.
def matlab_call(*request):  # type: ignore[no-untyped-def]
    """Call a toolbox function for the .m files. Errors and warnings travel in the reply."""
    return load()(*request)


@cache
def load() -> Callable[..., object]:
    avoid_foreign_blas()
    bind_deeply()  # MATLAB may load its BLAS later, and Octave's has other routines in common
    return import_module("slep.bridge.answer").answer
