"""The entry for MATLAB. NumPy and SciPy load at the first call, once the process is ready."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from slep._core.foreign_blas import bind_deeply


# No annotations: MATLAB converts arguments according to them.
def matlab_call(*request):  # type: ignore[no-untyped-def]
    """Call a toolbox function for the .m files. Errors and warnings travel in the reply."""
    return load()(*request)


@cache
def load() -> Callable[..., object]:
    # MATLAB loads its BLAS only when it needs it, which may be after this check could see it.
    bind_deeply()
    return import_module("slep.bridge.answer").answer
