"""The sparse group lasso, which selects few groups and few features within each."""

from dataclasses import dataclass

import numpy as np

from slep._core.types import Array
from slep._ext.penalties.groups import Groups
from slep._ext.penalties.l1 import L1
from slep._ext.penalties.nesting import blocks
from slep._ext.penalties.tree import Tree
from slep._ext.toolbox.ranges import norm_summary, read_ranges
from slep.toolbox.engine.functions import LeastResult, LogisticResult, solver
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.recipe import (
    HALVE,
    LEAST_START_NORM,
    Flag,
    PairRecipe,
    Terms,
    lasso_scale,
    share_of,
    start_at_zero,
)
from slep.toolbox.kernels.groups import sparse_group_exponent
from slep.toolbox.kernels.tree_tables import ALL_NODES, nest

__all__ = ["mc_sgLeastR", "sgLeastR", "sgLogisticR"]

_Z_HELP = """lambda1 and lambda2, each at least 0. Under rFlag = 1 they are fractions: lambda1 of
the lasso's lambda_max, and lambda2 of the least lambda2 that gives x = 0 at that lambda1."""


def _first_weight(inputs: Inputs, ratio: float) -> tuple[float, Array]:
    """λ₁ under rFlag = 1, and what it leaves of the correlation for the groups to take."""
    l1 = share_of(ratio, lasso_scale(inputs))
    return l1, L1(inputs.n * inputs.k).proximal(inputs.correlation(), l1)


@dataclass(frozen=True)
class SparseGroupLasso(PairRecipe):
    restart_constant: float | None = HALVE

    z_help = _Z_HELP
    start = start_at_zero

    def own_fields(self) -> dict[str, str]:
        return {
            "ind": (
                "(required): the groups, 3 x N. A column (a, b, w) is the group of features a to "
                "b, counted from 1, with weight w. Any two groups must be nested or disjoint."
            )
        }

    def terms(self, inputs: Inputs, z: tuple[float, float]) -> Terms:
        table = inputs.options.required("ind", "one column (first, last, weight) per group")
        _, firsts, stops, weights = read_ranges(table, "opts.ind", ALL_NODES, inputs.n, 1)
        l1, l2 = z
        if inputs.options.flag("rFlag"):
            if np.count_nonzero(weights) < weights.size:
                raise ValueError("opts.ind has a weight of 0; under rFlag = 1 each must be above 0")
            l1, rest = _first_weight(inputs, l1)
            l2 = share_of(l2, norm_summary(rest, firsts, stops, weights)[1])
        return Terms(Tree(nest(inputs.n, firsts, stops, l2 * weights, None, "opts.ind"), 1, l1), 1)


@dataclass(frozen=True)
class SparseRowLasso(PairRecipe):
    z_help = _Z_HELP

    def own_fields(self) -> dict[str, str]:
        return {"q": "(2): the norm of a row. It is 2, or 0 or Inf for the maximum norm."}

    def row_norms(self, inputs: Inputs, weight: float = 1, l1: float = 0) -> Groups:
        q = sparse_group_exponent(inputs.options.fields.get("q", 2), "opts.q")
        return Groups(blocks(inputs.n, None, np.full(inputs.n, float(weight))), inputs.k, q, l1)

    def terms(self, inputs: Inputs, z: tuple[float, float]) -> Terms:
        l1, l2 = z
        if inputs.options.flag("rFlag"):
            l1, rest = _first_weight(inputs, l1)
            l2 = share_of(l2, self.row_norms(inputs).dual(rest))
        return Terms(self.row_norms(inputs, l2, l1), 1)

    def start_norm(self, inputs: Inputs, terms: Terms, direction: Array) -> float | None:
        if self.row_norms(inputs).evaluate(direction) < LEAST_START_NORM:
            return None
        return terms.penalty.evaluate(direction)


sgLeastR = solver(
    SparseGroupLasso("sgLeastR"),
    LeastResult,
    """The sparse group lasso, which selects few groups and few features within each.

        minimise  1/2 ||Ax - y||^2 + lambda1 ||x||_1 + lambda2 sum_j w_j ||x_j||

    x_j is group j of x. The run starts at 0 unless init = 1.
    """,
)

sgLogisticR = solver(
    SparseGroupLasso("sgLogisticR", logistic=True),
    LogisticResult,
    """Logistic regression with the sparse group lasso.

        minimise  sum_i s_i log(1 + exp(-y_i (a_i'x + c)))
                  + lambda1 ||x||_1 + lambda2 sum_j w_j ||x_j||

    The sample weights s sum to 1, and x_j is group j of x.
    """,
)

mc_sgLeastR = solver(
    SparseRowLasso("mc_sgLeastR", layout=Layout.CLASSES, lifting=Flag.IGNORED, restart_constant=1),
    LeastResult,
    """Least squares for k responses, sparse both in the rows of x and within them.

        minimise  1/2 ||Ax - y||_F^2 + lambda1 sum|x| + lambda2 sum_j ||row j of x||_q
    """,
)
