"""The entry for MATLAB. NumPy and SciPy load at the first call, once the process is ready."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from slep._core.foreign_blas import avoid_foreign_blas, bind_deeply


# No annotations: MATLAB converts arguments according to them.
def matlab_call(*request):  # type: ignore[no-untyped-def]
    """Answer a call from slep's .m files. Users do not call this function themselves.

    Errors and warnings are returned in the reply, and MATLAB raises them.
    """
    return load()(*request)


@cache
def load() -> Callable[..., object]:
    avoid_foreign_blas()
    bind_deeply()  # MATLAB may load its BLAS later, and Octave's has other routines in common
    return import_module("slep.bridge.answer").answer
