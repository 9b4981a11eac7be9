"""Least squares with coefficients that are ordered along a tree."""

from dataclasses import dataclass

from slep._core.types import Array
from slep._ext.penalties.heap import Heap
from slep.toolbox.engine.functions import LeastResult, solver
from slep.toolbox.engine.inputs import Inputs
from slep.toolbox.engine.recipe import Flag, Recipe, Terms, lasso_scale, share_of
from slep.toolbox.kernels.order_trees import parents_from

__all__ = ["orderLeast"]


@dataclass(frozen=True)
class OrderedLasso(Recipe):
    def is_norm(self, levels: Array) -> bool:
        return False

    def own_fields(self) -> dict[str, str]:
        return {
            "treeFlag": "(1): the tree. 1 is the chain x_1 >= x_2 >= ...; 2 is binary, numbered "
            "level by level; 3 has x_1 above all others; 4 is read from FileName.",
            "FileName": ": a tree file, as orderTree reads it.",
            "rootNum": ": the root of that tree, counted from 1.",
        }

    def terms(self, inputs: Inputs, z: float) -> Terms:
        heap = Heap(parents_from(inputs.options, inputs.n))
        return Terms(heap, share_of(z, lasso_scale(inputs)) if inputs.options.flag("rFlag") else z)


orderLeast = solver(
    OrderedLasso("orderLeast", lifting=Flag.IGNORED, adapting=Flag.READ),
    LeastResult,
    """The non-negative lasso in which no coefficient exceeds that of its parent in a tree.

        minimise  1/2 ||Ax - y||^2 + lambda sum(x)  over x_parent >= x_child >= 0

    lambda is z, or under rFlag = 1 z times max|A'y|. That is only an upper bound on the smallest
    lambda that gives x = 0.
    """,
)
