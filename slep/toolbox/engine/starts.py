"""The factor by which a least-squares solver scales its starting direction."""

from enum import Enum, auto
from typing import Annotated

import numpy as np

from slep._core.types import Array, ArrayLike
from slep._ext.core.arguments import finite_array, scalar
from slep._ext.simd.vectors import inner
from slep.toolbox.engine.options import as_text

__all__ = ["initFactor"]


class Scaling(Enum):
    PENALISED = auto()
    NONNEGATIVE = auto()
    BALL = auto()
    NONNEGATIVE_BALL = auto()
    GRAM_BALL = auto()  # with SLEP's odd denominator, the squared norm of the Gram matrix


def start_factor(
    scaling: Scaling, norm: float, prediction: Array, y: Array, z: float, ridge_term: float = 0
) -> float:
    """The best θ along a direction d, given its norm, Âd and ρ‖d‖².

    z is λ or the radius. The prediction and y are contiguous, with one row per response.
    """
    fit = inner(prediction, y)
    if scaling is Scaling.GRAM_BALL:
        # The Gram matrices of the rows and of the columns have the same norm; take the smaller.
        lines = min(prediction, prediction.T, key=len)
        gram = np.einsum("ai,bi->ab", lines, lines, order="C")
        curvature = inner(gram, gram)
    else:
        curvature = inner(prediction, prediction) + ridge_term
    if scaling in (Scaling.PENALISED, Scaling.NONNEGATIVE):
        factor = (fit - z * norm) / curvature if curvature else 0.0
    else:
        limit = z / norm if norm else np.inf
        factor = min(max(fit / curvature, -limit), limit) if curvature else limit
    is_signed = scaling not in (Scaling.NONNEGATIVE, Scaling.NONNEGATIVE_BALL)
    return factor if is_signed else max(factor, 0.0)


# Each name's scaling, and whether it counts the ridge.
_VARIANTS = {
    "LeastR": (Scaling.PENALISED, True),
    "nnLeastR": (Scaling.NONNEGATIVE, True),
    "glLeastR": (Scaling.PENALISED, False),
    "mtLeastR": (Scaling.PENALISED, False),
    "mcLeastR": (Scaling.PENALISED, False),
    "LeastC": (Scaling.BALL, True),
    "nnLeastC": (Scaling.NONNEGATIVE_BALL, True),
    "mcLeastC": (Scaling.GRAM_BALL, False),
}


def initFactor(
    x_norm: float,
    Ax: ArrayLike,
    y: ArrayLike,
    z: float,
    funName: str,
    rsL2: float | None = None,
    x_2norm: float | None = None,
) -> Annotated[float, "ratio"]:
    """The factor by which a least-squares solver scales a starting direction d.

    With p = <Ax, y>, N = x_norm and D = ||Ax||^2 + rsL2*x_2norm:

        LeastR                        (p - z*N)/D
        nnLeastR                      the same, but at least 0
        glLeastR, mtLeastR, mcLeastR  (p - z*N)/||Ax||^2
        LeastC                        p/D, clipped to [-z/N, z/N]
        nnLeastC                      p/D, clipped to [0, z/N]
        mcLeastC                      p/||Ax'*Ax||^2, clipped to [-z/N, z/N]

    A denominator of 0 gives 0 for a name that ends in R, and z/N for one that ends in C.

    Args:
        x_norm: the solver's norm of d.
        Ax: the product of the normalised A with d.
        y: the response, of the same shape.
        z: the weight of the penalty, or the radius.
        funName: one of the names above.
        rsL2: the ridge weight; needed only where D is.
        x_2norm: the squared Euclidean norm of d; needed only where D is.

    Returns:
        ratio: the factor.
    """
    name = as_text(funName, "funName")
    if name not in _VARIANTS:
        raise ValueError(f"funName is {name!r}; it must be one of {', '.join(_VARIANTS)}")
    scaling, has_ridge = _VARIANTS[name]
    prediction, response = _by_response(Ax, "Ax"), _by_response(y, "y")
    if np.squeeze(prediction).shape != np.squeeze(response).shape:
        raise ValueError(f"Ax has shape {np.shape(Ax)} and y {np.shape(y)}; they must agree")
    ridge_term = scalar(rsL2, "rsL2") * scalar(x_2norm, "x_2norm") if has_ridge else 0
    norm, level = scalar(x_norm, "x_norm"), scalar(z, "z")
    return start_factor(scaling, norm, prediction, response, level, ridge_term)


def _by_response(value: ArrayLike, name: str) -> Array:
    array = finite_array(value, name)
    if array.ndim > 2:
        raise ValueError(f"{name} has shape {array.shape}; it must be a vector or a matrix")
    return np.ascontiguousarray(np.atleast_2d(array.T))
