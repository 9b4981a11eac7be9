"""Toolbox functions that MATLAB reaches through a wrapper, and what only the .m files call."""

import platform
import sys
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import scipy

import slep
from slep._core.types import Array, MatrixLike, OptsLike
from slep._ext.core.arguments import real_array
from slep.toolbox.engine.options import COMMON_FIELDS
from slep.toolbox.engine.structs import Struct

_BLANK = np.empty((0, 0))


def common_options(opts: OptsLike) -> Struct:
    """Other fields may be lost on the way here, so sll_opts.m restores those that are []."""
    cleaned = slep.sll_opts(opts)
    fields = vars(cleaned)
    fields.update(dict.fromkeys(fields.keys() - COMMON_FIELDS, _BLANK))
    return cleaned


def _invCov_on_copies(Theta: Array, W: Array, *rest: Any) -> tuple[Array, Array]:
    """MATLAB's arrays are never written to."""
    return slep.invCov(np.array(Theta), np.array(W), *rest)


def _product(operator: MatrixLike, x: object) -> Annotated[Array, "y"]:
    """The product of partialDCT.m."""
    x = real_array(x, "the factor of a partialDCT")
    if x.ndim != 2 or len(x) != operator.shape[1]:
        raise ValueError(f"an operator of size {operator.shape} cannot multiply size {x.shape}")
    return operator @ x


def _check(value: object) -> Annotated[float, "passed"]:
    """Do nothing, since reading the request has already checked the partialDCT."""
    return 1.0


def _versions() -> Annotated[str, "text"]:
    """What mexC.m and slep_selftest.m report."""
    return (
        f"slep {slep.__version__}, NumPy {np.__version__}, SciPy {scipy.__version__}, "
        f"Python {platform.python_version()} at {sys.executable}"
    )


def _verify(file: str) -> Annotated[list[object], "report"]:
    """For slep_replay.m: the text of the report, and a message per call that is different."""
    return list(slep.testing.verify_file(file))


ADAPTERS: dict[str, Callable[..., object]] = {
    "sll_opts": common_options,
    "invCov": _invCov_on_copies,
}
SERVICES: dict[str, Callable[..., object]] = {
    "mtimes": _product,
    "check": _check,
    "versions": _versions,
    "verify": _verify,
}
