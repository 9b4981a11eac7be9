"""Toolbox functions that MATLAB reaches through a wrapper, and what only the .m files call."""

import platform
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

import slep
from slep._ext.arguments import real_array
from slep._types import Array
from slep.toolbox.options import COMMON_FIELDS
from slep.toolbox.structs import Struct


def _common_options(opts: Any) -> Struct:
    """Other fields need not survive the journey, so sll_opts.m fills them in where they are []."""
    cleaned = slep.sll_opts(opts)
    blank = np.empty((0, 0))
    return Struct(
        **{name: cleaned[name] if name in COMMON_FIELDS else blank for name in vars(cleaned)}
    )


def _invCov_on_copies(Theta: Any, W: Any, *rest: Any) -> Any:
    """MATLAB's arrays are never written to."""
    return slep.invCov(np.array(Theta), np.array(W), *rest)


def _product(operator: Any, x: Any) -> Array:
    """The product of partialDCT.m.

    Returns:
        y: operator times x.
    """
    x = real_array(x, "the factor of a partialDCT")
    if x.ndim != 2 or len(x) != operator.shape[1]:
        raise ValueError(f"an operator of size {operator.shape} cannot multiply size {x.shape}")
    return operator @ x


def _check(value: Any) -> float:
    """Nothing: reading the request has checked the arguments of a partialDCT.

    Returns:
        passed: 1.
    """
    return 1.0


def _versions() -> str:
    """What mexC.m and slep_selftest.m report.

    Returns:
        text: the versions of slep, Python, NumPy and SciPy.
    """
    return (
        f"slep {slep.__version__}, NumPy {np.__version__}, SciPy {scipy.__version__}, "
        f"Python {platform.python_version()} at {sys.executable}"
    )


ADAPTERS: dict[str, Callable[..., Any]] = {
    "sll_opts": _common_options,
    "invCov": _invCov_on_copies,
}
SERVICES: dict[str, Callable[..., Any]] = {
    "mtimes": _product,
    "check": _check,
    "versions": _versions,
}
