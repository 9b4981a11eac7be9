"""Keep NumPy and SciPy on their own BLAS in a process that has another one.

On Linux a library takes each routine from the process first. MATLAB's BLAS has the usual names but
64-bit integers, so a SciPy that it captures returns zeros or crashes. RTLD_DEEPBIND makes a library
look in its own dependencies first.
"""

import ctypes
import os
import sys
from importlib import import_module
from typing import Any

DEEP_BINDING = getattr(os, "RTLD_DEEPBIND", 0)  # macOS and Windows bind so anyway

# Each loads its package's BLAS and LAPACK.
LINKED_MODULES = ("numpy.linalg._umath_linalg", "scipy.linalg.cython_blas")


def bind_deeply() -> None:
    """Set RTLD_DEEPBIND for all later imports, since both packages load libraries lazily."""
    if DEEP_BINDING:
        sys.setdlopenflags(sys.getdlopenflags() | DEEP_BINDING)


def avoid_foreign_blas() -> None:
    """Bind deeply if the process has a BLAS of 64-bit integers, or raise if that cannot help."""
    if not (DEEP_BINDING and _has_long_integers(_dot_in(None))):
        return
    if not sys.getdlopenflags() & DEEP_BINDING:
        for name in sys.modules.keys() & LINKED_MODULES:
            if _dot_in(sys.modules[name].__file__):  # newer wheels have names of their own
                raise _refusal(name, "restart, and use slep before it")
    bind_deeply()
    for name in LINKED_MODULES:
        if _has_long_integers(_dot_in(import_module(name).__file__)):
            raise _refusal(name, "install NumPy and SciPy from PyPI")


def _refusal(module: str, remedy: str) -> ImportError:
    return ImportError(
        f"{module.partition('.')[0]} would call this program's BLAS, which has 64-bit integers, "
        f"and give wrong results; {remedy}. Or restart MATLAB, and first run "
        "pyenv('ExecutionMode', 'OutOfProcess')"
    )


def _dot_in(library: str | None) -> Any:
    """BLAS's ddot as a library finds it among its dependencies, or as the process does; or None."""
    return getattr(ctypes.CDLL(library), "ddot_", None)


def _has_long_integers(dot: Any) -> bool:
    if dot is None:
        return False
    dot.restype = ctypes.c_double
    # As 64 bits the length is negative, so no entry is read and the product is 0.
    length, step, x = (ctypes.c_int * 2)(1, -1), (ctypes.c_int * 2)(1, 0), (ctypes.c_double * 1)(1)
    return dot(length, x, step, x, step) != 1
