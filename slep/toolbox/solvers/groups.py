"""The L1/Lq solvers: groups of features (gl), several tasks (mt) and several classes (mc)."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.core.arguments import boundaries, vector
from slep._ext.penalties.ball import Ball
from slep._ext.penalties.groups import Groups
from slep._ext.penalties.nesting import blocks
from slep.toolbox.engine.functions import LeastResult, LogisticResult, solver
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.options import Options
from slep.toolbox.engine.recipe import LEAST_START_NORM, Flag, Recipe, Scheme, Terms, share_of
from slep.toolbox.engine.starts import Scaling
from slep.toolbox.kernels.groups import exponent

__all__ = [
    "glLeastR",
    "glLogisticR",
    "mcLeastC",
    "mcLeastR",
    "mcLogisticC",
    "mcLogisticR",
    "mtLeastC",
    "mtLeastR",
    "mtLogisticC",
    "mtLogisticR",
]


def _q(options: Options) -> float:
    return exponent(options.fields.get("q", 2), "opts.q")


@dataclass(frozen=True)
class RowLasso(Recipe):
    """Each row of x is a group."""

    lifting: Flag = Flag.READ
    adapting: Flag = Flag.READ

    def own_fields(self) -> dict[str, str]:
        return {"q": ("(2): the norm within a group, from 1 to Inf. mFlag applies only if q = 2.")}

    def groups(self, inputs: Inputs) -> Groups:
        return Groups(blocks(inputs.n), inputs.k, _q(inputs.options))

    def terms(self, inputs: Inputs, z: float) -> Terms:
        penalty = self.groups(inputs)
        if inputs.options.flag("rFlag"):
            z = share_of(z, penalty.dual(inputs.correlation()))
        return Terms(penalty, z)

    def scheme(self, options: Options) -> Scheme:
        scheme = super().scheme(options)
        return scheme if _q(options) == 2 else Scheme(lifted=False, adaptive=False)

    def start_norm(self, inputs: Inputs, terms: Terms, direction: Array) -> float | None:
        norm = self.groups(inputs).evaluate(direction)
        return norm if norm >= LEAST_START_NORM else None


@dataclass(frozen=True)
class GroupLasso(RowLasso):
    """Groups are blocks of features."""

    def own_fields(self) -> dict[str, str]:
        return {
            "ind": "(required): boundaries from 0 to n. Group j has features ind(j)+1 to ind(j+1).",
            "gWeight": "(all 1): the weight w_j of each group, above 0.",
            **super().own_fields(),
        }

    def cuts(self, inputs: Inputs) -> Indices:
        given = inputs.options.required("ind", f"the groups' boundaries, from 0 to {inputs.n}")
        return boundaries(given, "opts.ind", inputs.n)

    def groups(self, inputs: Inputs) -> Groups:
        options, cuts, weights = inputs.options, self.cuts(inputs), None
        if "gWeight" in options:
            weights = vector(options.fields["gWeight"], "opts.gWeight", cuts.size - 1, "group")
            if weights.min() <= 0:
                raise ValueError(f"opts.gWeight holds {weights.min():g}; each must be above 0")
        return Groups(blocks(inputs.n, cuts, weights), 1, _q(options))

    def watches_all(self, scheme: Scheme) -> bool:
        return scheme.lifted if self.logistic else scheme.adaptive

    def start_norm(self, inputs: Inputs, terms: Terms, direction: Array) -> float | None:
        # One group that is 0, or empty, is enough for SLEP to leave the start unscaled.
        norms = cast(Groups, terms.penalty).norms(direction)
        if np.count_nonzero(norms >= 1e-10) < self.cuts(inputs).size - 1:
            return None
        return terms.penalty.evaluate(direction)


@dataclass(frozen=True)
class ConstrainedRowLasso(RowLasso):
    lifting: Flag = Flag.IGNORED
    scaling: Scaling = Scaling.BALL
    zero_intercept: bool = True

    is_constrained = True
    z_help = "the bound in the constraint, above 0."

    def own_fields(self) -> dict[str, str]:
        return {"q": "(2): no other value is supported."}

    def terms(self, inputs: Inputs, z: float) -> Terms:
        if (q := _q(inputs.options)) != 2:
            raise ValueError(f"opts.q is {q:g}; {self.name} supports only 2")
        return Terms(Ball(inputs.n, inputs.k, z), z)


glLeastR = solver(
    GroupLasso("glLeastR"),
    LeastResult,
    """The group lasso, which selects whole groups of features.

        minimise  1/2 ||Ax - y||^2 + lambda sum_j w_j ||x_j||_q

    x_j is group j of x. lambda is z, or under rFlag = 1 z times the smallest lambda that gives x =
    0.
    """,
)

glLogisticR = solver(
    GroupLasso("glLogisticR", logistic=True, largest_ratio=math.inf),
    LogisticResult,
    """Logistic regression with the group lasso.

        minimise  sum_i s_i log(1 + exp(-y_i (a_i'x + c))) + lambda sum_j w_j ||x_j||_q

    The sample weights s sum to 1, and x_j is group j of x. lambda is z, or under rFlag = 1 z times
    the smallest lambda that gives x = 0.
    """,
)

mtLeastR = solver(
    RowLasso("mtLeastR", layout=Layout.TASKS),
    LeastResult,
    """Multi-task least squares: k tasks, each with its own rows of A, that share their features.

        minimise  1/2 sum_l ||A_l x_l - y_l||^2 + lambda sum_j ||row j of x||_q

    lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0.
    """,
)

mtLogisticR = solver(
    RowLasso("mtLogisticR", logistic=True, layout=Layout.TASKS, zero_intercept=True),
    LogisticResult,
    """Multi-task logistic regression: k tasks, each with its own rows of A and its own intercept.

        minimise  1/m sum_i log(1 + exp(-y_i (a_i'x_l + c_l))) + lambda sum_j ||row j of x||_q

    l is the task of sample i. lambda is z, or under rFlag = 1 z times SLEP's lambda_max. That is
    the smallest lambda that gives x = 0 only if every task has as many positive as negative labels.
    """,
)

mcLeastR = solver(
    RowLasso("mcLeastR", layout=Layout.CLASSES, restart_constant=1),
    LeastResult,
    """Least squares for k responses that share A and their features.

        minimise  1/2 ||Ax - y||_F^2 + lambda sum_j ||row j of x||_q

    lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0. rStartNum has no
    effect on the lifted problem (mFlag = 1).
    """,
)

mcLogisticR = solver(
    RowLasso("mcLogisticR", logistic=True, layout=Layout.CLASSES),
    LogisticResult,
    """Logistic regression of k classes, each against the rest, that share their features.

        minimise  1/(mk) sum_il log(1 + exp(-y_il (a_i'x_l + c_l))) + lambda sum_j ||row j of x||_q

    lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0.
    """,
)

mtLeastC = solver(
    ConstrainedRowLasso("mtLeastC", layout=Layout.TASKS),
    LeastResult,
    """Multi-task least squares, as in mtLeastR, but with a constraint and no penalty.

    minimise  1/2 sum_l ||A_l x_l - y_l||^2  over sum_j ||row j of x||_2 <= z
    """,
)

mtLogisticC = solver(
    ConstrainedRowLasso("mtLogisticC", logistic=True, layout=Layout.TASKS),
    LogisticResult,
    """Multi-task logistic regression, as in mtLogisticR, but with a constraint and no penalty.

        minimise  1/m sum_i log(1 + exp(-y_i (a_i'x_l + c_l)))  over sum_j ||row j of x||_2 <= z

    l is the task of sample i.
    """,
)

mcLeastC = solver(
    ConstrainedRowLasso("mcLeastC", layout=Layout.CLASSES, scaling=Scaling.GRAM_BALL),
    LeastResult,
    """Least squares for k responses, as in mcLeastR, but with a constraint and no penalty.

    minimise  1/2 ||Ax - y||_F^2  over sum_j ||row j of x||_2 <= z
    """,
)

mcLogisticC = solver(
    ConstrainedRowLasso("mcLogisticC", logistic=True, layout=Layout.CLASSES),
    LogisticResult,
    """Logistic regression of k classes, as in mcLogisticR, but with a constraint and no penalty.

    minimise  1/(mk) sum_il log(1 + exp(-y_il (a_i'x_l + c_l))) over sum_j ||row j of x||_2 <= z
    """,
)
