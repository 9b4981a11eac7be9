"""The lasso and its non-negative and constrained forms, with either loss."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slep._core.types import Array
from slep._ext.penalties.ball import Ball
from slep._ext.penalties.groups import Groups
from slep._ext.penalties.l1 import L1, NonnegativeL1
from slep._ext.penalties.nesting import blocks
from slep.toolbox.engine.functions import LeastResult, LogisticResult, solver
from slep.toolbox.engine.inputs import Inputs
from slep.toolbox.engine.recipe import Flag, Recipe, Scheme, Terms, share_of
from slep.toolbox.engine.starts import Scaling

__all__ = [
    "LeastC",
    "LeastR",
    "LogisticC",
    "LogisticR",
    "nnLeastC",
    "nnLeastR",
    "nnLogisticC",
    "nnLogisticR",
]


class NonnegativeLeastResult(NamedTuple):
    x: Array
    funVal: Array


class NonnegativeLogisticResult(NamedTuple):
    x: Array
    c: float
    funVal: Array


@dataclass(frozen=True)
class Lasso(Recipe):
    has_ridge: bool = True
    lifting: Flag = Flag.READ
    adapting: Flag = Flag.READ

    is_l1 = True

    def norm(self, n: int) -> L1:
        return L1(n)

    def terms(self, inputs: Inputs, z: float) -> Terms:
        options, norm = inputs.options, self.norm(inputs.n)
        # Lifted, the L1 norm is a sum over groups of one feature.
        penalty = Groups(blocks(inputs.n)) if self.scheme(options).lifted else norm
        if not options.flag("rFlag"):
            return Terms(penalty, z, self.ridge(options))
        lambda_max = norm.dual(inputs.correlation())
        return Terms(penalty, share_of(z, lambda_max), self.ridge(options) * lambda_max)

    def watches_all(self, scheme: Scheme) -> bool:
        return scheme.lifted


@dataclass(frozen=True)
class Variant(Lasso):
    """What the six other solvers have in common: they are not lifted, and c starts at 0."""

    lifting: Flag = Flag.IGNORED
    zero_intercept: bool = True

    def default_intercepts(self, inputs: Inputs) -> Array:
        return np.zeros(1)


@dataclass(frozen=True)
class NonnegativeLasso(Variant):
    adapting: Flag = Flag.IGNORED
    scaling: Scaling = Scaling.NONNEGATIVE

    is_nonnegative = True

    def norm(self, n: int) -> L1:
        return NonnegativeL1(n)

    def direction(self, inputs: Inputs) -> Array:
        return np.abs(inputs.correlation())


@dataclass(frozen=True)
class ConstrainedLasso(Variant):
    scaling: Scaling = Scaling.BALL

    is_constrained = True
    z_help = "the bound in the constraint, above 0."

    def terms(self, inputs: Inputs, z: float) -> Terms:
        ball = Ball(inputs.n, 1, z, self.is_nonnegative)
        return Terms(ball, z, self.ridge(inputs.options))


@dataclass(frozen=True)
class ConstrainedNonnegativeLasso(ConstrainedLasso, NonnegativeLasso):
    adapting: Flag = Flag.IGNORED
    scaling: Scaling = Scaling.NONNEGATIVE_BALL


LeastR = solver(
    Lasso("LeastR"),
    LeastResult,
    """The lasso: least squares with an L1 penalty. With rsL2 it is the elastic net.

        minimise  1/2 ||Ax - y||^2 + rho/2 ||x||^2 + lambda ||x||_1

    lambda is z and rho is rsL2; under rFlag = 1 both are multiplied by lambda_max = max|A'y|. Under
    init = 0 the run starts from the best multiple of x0, or of A'y.
    """,
)

nnLeastR = solver(
    NonnegativeLasso("nnLeastR"),
    NonnegativeLeastResult,
    """The non-negative lasso.

        minimise  1/2 ||Ax - y||^2 + rho/2 ||x||^2 + lambda sum(x)  over x >= 0

    lambda is z and rho is rsL2; under rFlag = 1 both are multiplied by max(0, max(A'y)).
    """,
)

LeastC = solver(
    ConstrainedLasso("LeastC"),
    LeastResult,
    """Least squares with a bound on the L1 norm of the coefficients.

    minimise  1/2 ||Ax - y||^2 + rho/2 ||x||^2  over ||x||_1 <= z
    """,
)

nnLeastC = solver(
    ConstrainedNonnegativeLasso("nnLeastC"),
    NonnegativeLeastResult,
    """Least squares with non-negative coefficients and a bound on their sum.

    minimise  1/2 ||Ax - y||^2 + rho/2 ||x||^2  over x >= 0, sum(x) <= z
    """,
)

LogisticR = solver(
    Lasso("LogisticR", logistic=True),
    LogisticResult,
    """Logistic regression with an L1 penalty.

        minimise  sum_i w_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2 + lambda ||x||_1

    The sample weights w sum to 1. lambda is z and rho is rsL2; under rFlag = 1 both are multiplied
    by lambda_max, the smallest lambda that gives x = 0. c starts at the log-odds of the classes.
    """,
)

nnLogisticR = solver(
    NonnegativeLasso("nnLogisticR", logistic=True),
    NonnegativeLogisticResult,
    """Sparse logistic regression with non-negative coefficients.

        minimise  sum_i w_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2 + lambda sum(x)
        over x >= 0

    The weights, lambda and rho are those of LogisticR. c starts at 0.
    """,
)

LogisticC = solver(
    ConstrainedLasso("LogisticC", logistic=True),
    LogisticResult,
    """Logistic regression with a bound on the L1 norm of the coefficients.

        minimise  sum_i w_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2  over ||x||_1 <= z

    The sample weights w sum to 1. c starts at 0.
    """,
)

nnLogisticC = solver(
    ConstrainedNonnegativeLasso("nnLogisticC", logistic=True),
    NonnegativeLogisticResult,
    """Logistic regression with non-negative coefficients and a bound on their sum.

        minimise  sum_i w_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2
        over x >= 0, sum(x) <= z

    The sample weights w sum to 1. c starts at 0.
    """,
)
