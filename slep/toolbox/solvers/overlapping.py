"""The group lasso with groups that may overlap."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from slep._core.types import Array, ArrayLike
from slep._ext.penalties.overlapping import Overlapping
from slep.toolbox.engine.functions import LogisticResult, solver
from slep.toolbox.engine.inputs import Inputs
from slep.toolbox.engine.recipe import (
    HALVE,
    Outputs,
    PairRecipe,
    Terms,
    lasso_scale,
    shaped,
    share_of,
)
from slep.toolbox.engine.structs import Struct
from slep.toolbox.kernels.overlapping import read_groups

__all__ = ["overlapping_LeastR", "overlapping_LogisticR"]


class OverlappingResult(NamedTuple):
    x: Array
    funVal: Array
    ValueL: Array
    res: Struct


@dataclass(frozen=True)
class OverlappingLasso(PairRecipe):
    largest_ratio: float = math.inf
    restart_constant: float | None = HALVE

    z_help = "lambda1 and lambda2, each at least 0."

    def own_fields(self) -> dict[str, str]:
        return {
            "G": "(required): the features of all groups, counted from 1.",
            "ind": "(required): the groups, 3 x g. A column (a, b, w) is the group of features "
            "G(a) to G(b), counted from 1, with weight w.",
            "rFlag": "(0): 1 multiplies lambda1, and nothing else, by the lasso's lambda_max.",
            **dict.fromkeys(("maxIter2", "tol2", "flag2"), ": accepted, with no effect."),
        }

    def terms(self, inputs: Inputs, z: tuple[float, float]) -> Terms:
        options, (l1, l2) = inputs.options, z
        members, firsts, stops, weights = read_groups(
            options.required("G", "the features of all groups"),
            options.required("ind", "one column (first, last, weight) a group"),
            inputs.n,
            1,
            ("opts.G", "opts.ind"),
        )
        if options.flag("rFlag"):
            l1 = share_of(l1, lasso_scale(inputs))
        penalty = Overlapping(inputs.n, members, firsts, stops, l2 * weights, l1)
        return Terms(penalty, 1, self.ridge(options))

    def start_norm(self, inputs: Inputs, terms: Terms, direction: Array) -> None:
        return None

    def outputs(self, inputs: Inputs, z: ArrayLike) -> Outputs:
        terms = self.terms(inputs, self.level(z, inputs.options))
        assert isinstance(terms.penalty, Overlapping)
        return shaped(inputs, self.run(inputs, terms)) | {"res": Struct(**terms.penalty.history())}


overlapping_LeastR = solver(
    OverlappingLasso("overlapping_LeastR"),
    OverlappingResult,
    """Least squares with the sparse group lasso on groups that may overlap.

        minimise  1/2 ||Ax - y||^2 + lambda1 ||x||_1 + lambda2 sum_j w_j ||x_j||

    x_j is x at the features of group j. The run starts at x0 or A'y, unscaled, unless init = 2.
    """,
)

overlapping_LogisticR = solver(
    OverlappingLasso("overlapping_LogisticR", logistic=True, has_ridge=True),
    LogisticResult,
    """Logistic regression with the sparse group lasso on groups that may overlap.

        minimise  sum_i s_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2
                  + lambda1 ||x||_1 + lambda2 sum_j w_j ||x_j||

    The sample weights s sum to 1, rho is rsL2, and x_j is x at the features of group j.
    """,
)
