"""The tree-structured group lasso: over the features, or over the tasks or classes."""

import math
from dataclasses import dataclass

from slep._core.types import ArrayLike
from slep._ext.core.arguments import scalar
from slep._ext.penalties.tree import NestedNorms, RowTrees, Tree
from slep.toolbox.engine.functions import LeastResult, LogisticResult, solver
from slep.toolbox.engine.inputs import Inputs, Layout
from slep.toolbox.engine.recipe import HALVE, Outputs, Recipe, Run, Terms, share_of, start_at_zero
from slep.toolbox.kernels.tree_tables import ALL_NODES, read_tree, threshold

__all__ = [
    "tree_LeastR",
    "tree_LogisticR",
    "tree_mcLeastR",
    "tree_mcLogisticR",
    "tree_mtLeastR",
    "tree_mtLogisticR",
]

_QUERY = -1


@dataclass(frozen=True)
class TreeLasso(Recipe):
    largest_ratio: float = math.inf
    restart_constant: float | None = HALVE

    start = start_at_zero

    @property
    def tree_field(self) -> str:
        return "ind_t" if self.layout is Layout.TASKS else "ind"

    def own_fields(self) -> dict[str, str]:
        return {
            self.tree_field: (
                "(required): the tree, 3 x N. A column (a, b, w) is the node of coordinates a to "
                "b, counted from 1, with weight w. A first column (-1, -1, w) makes each "
                "coordinate a leaf of weight w. Any two nodes must be nested or disjoint. Their "
                "order does not matter."
            ),
            "G": (
                ": a list of coordinates, counted from 1, for nodes that are not consecutive. A "
                "column (a, b, w) is then the node of G(a) to G(b)."
            ),
            "lambdaMax": ": the lambda_max to use under rFlag = 1. With -1 nothing is solved, and "
            "every output is lambda_max.",
        }

    def tree(self, inputs: Inputs) -> NestedNorms:
        options, is_single = inputs.options, self.layout is Layout.SINGLE
        nesting, leaf_weight = read_tree(
            options.required(
                self.tree_field, "the tree, one column (first, last, weight) per node"
            ),
            options.fields.get("G"),
            inputs.n if is_single else inputs.k,
            ALL_NODES,
            f"opts.{self.tree_field}",
        )
        if is_single:
            return Tree(nesting, 1, leaf_weight)
        return RowTrees(nesting, inputs.n, leaf_weight)

    def lambda_max(self, inputs: Inputs, tree: NestedNorms) -> float:
        least = threshold(tree, inputs.correlation(), f"opts.{self.tree_field}")
        return least / inputs.k if self.logistic and self.layout is Layout.TASKS else least

    def given_lambda_max(self, inputs: Inputs) -> float | None:
        if "lambdaMax" not in inputs.options:
            return None
        given = scalar(inputs.options.fields["lambdaMax"], "opts.lambdaMax")
        if given < 0 and given != _QUERY:
            raise ValueError(
                f"opts.lambdaMax is {given:g}; it must be at least 0, or -1 to compute lambda_max"
            )
        return given

    def terms(self, inputs: Inputs, z: float) -> Terms:
        tree, given = self.tree(inputs), self.given_lambda_max(inputs)
        if inputs.options.flag("rFlag"):
            z = share_of(z, self.lambda_max(inputs, tree) if given is None else given)
        return Terms(tree, z)

    def outputs(self, inputs: Inputs, z: ArrayLike) -> Outputs:
        if self.given_lambda_max(inputs) != _QUERY:
            return super().outputs(inputs, z)
        self.level(z, inputs.options)
        return dict.fromkeys(Run._fields, self.lambda_max(inputs, self.tree(inputs)))


tree_LeastR = solver(
    TreeLasso("tree_LeastR"),
    LeastResult,
    """Least squares with a tree of groups over the features.

        minimise  1/2 ||Ax - y||^2 + lambda sum_j w_j ||x restricted to node j||

    lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0. The run starts at
    0 unless init = 1.
    """,
)

tree_LogisticR = solver(
    TreeLasso("tree_LogisticR", logistic=True, restart_constant=None),
    LogisticResult,
    """Logistic regression with a tree of groups over the features.

        minimise  sum_i s_i log(1 + exp(-y_i (a_i'x + c)))
                  + lambda sum_j w_j ||x restricted to node j||

    The sample weights s sum to 1. lambda is z, or under rFlag = 1 z times the smallest lambda that
    gives x = 0.
    """,
)

tree_mtLeastR = solver(
    TreeLasso("tree_mtLeastR", layout=Layout.TASKS),
    LeastResult,
    """Multi-task least squares with a tree of groups over the k tasks.

        minimise  1/2 sum_l ||A_l x_l - y_l||^2
                  + lambda sum_i sum_j w_j ||row i of x restricted to node j||

    lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0. The run starts at
    0 unless init = 1.
    """,
)

tree_mtLogisticR = solver(
    TreeLasso("tree_mtLogisticR", logistic=True, layout=Layout.TASKS, zero_intercept=True),
    LogisticResult,
    """Multi-task logistic regression with a tree of groups over the k tasks.

        minimise  the loss of mtLogisticR
                  + lambda sum_i sum_j w_j ||row i of x restricted to node j||

    lambda is z, or under rFlag = 1 z times SLEP's lambda_max. That is only a scale here, not the
    smallest lambda that gives x = 0: with balanced tasks x vanishes at z = k, not at z = 1.
    """,
)

tree_mcLeastR = solver(
    TreeLasso("tree_mcLeastR", layout=Layout.CLASSES),
    LeastResult,
    """Least squares for k responses, with a tree of groups over them.

        minimise  1/2 ||Ax - y||_F^2 + lambda sum_i sum_j w_j ||row i of x restricted to node j||

    lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0. The run starts at
    0 unless init = 1.
    """,
)

tree_mcLogisticR = solver(
    TreeLasso("tree_mcLogisticR", logistic=True, layout=Layout.CLASSES, restart_constant=None),
    LogisticResult,
    """Logistic regression of k classes, each against the rest, with a tree of groups over them.

        minimise  the loss of mcLogisticR
                  + lambda sum_i sum_j w_j ||row i of x restricted to node j||

    lambda is z, or under rFlag = 1 z times the smallest lambda that gives x = 0.
    """,
)
