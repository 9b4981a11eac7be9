"""The fused lasso, which makes neighbouring coefficients equal."""

from dataclasses import dataclass

from slep._core.types import Array
from slep._ext.core.arguments import nonnegative
from slep._ext.penalties.fused import Fused
from slep._ext.toolbox.dual_averaging import DualAveraging
from slep.toolbox.engine.functions import LeastResult, LogisticResult, solver
from slep.toolbox.engine.inputs import Inputs
from slep.toolbox.engine.recipe import Flag, Recipe, Run, Terms, lasso_scale, share_of
from slep.toolbox.engine.referee import referee_for

__all__ = ["fusedLeastR", "fusedLogisticR"]


@dataclass(frozen=True)
class FusedLasso(Recipe):
    restart_constant: float | None = 1

    holds_weights = True
    second_field = "fusedPenalty"

    def is_norm(self, levels: Array) -> bool:
        return bool(levels.all())  # the jumps alone are 0 at any constant x

    def own_fields(self) -> dict[str, str]:
        fields = {"fusedPenalty": "(0): the weight lambda2 of the differences, at least 0."}
        if self.adapting is Flag.READ:
            fields["lFlag"] = "(0): 1 selects the method of Nesterov (2007), which is slower."
        return fields

    def terms(self, inputs: Inputs, z: float) -> Terms:
        options, scale = inputs.options, lasso_scale(inputs)
        fusion = nonnegative(options.fields.get("fusedPenalty", 0), "opts.fusedPenalty")
        l1 = share_of(z, scale) if options.flag("rFlag") else z
        return Terms(Fused(inputs.n, l1, fusion * scale), 1, self.ridge(options) * scale)

    def factor(self, inputs: Inputs, terms: Terms, direction: Array, prediction: Array) -> float:
        # The start is scaled as for the lasso, without the fusion term.
        assert isinstance(terms.penalty, Fused)
        return super().factor(inputs, terms._replace(lam=terms.penalty.l1), direction, prediction)

    def run(self, inputs: Inputs, terms: Terms) -> Run:
        scheme = self.scheme(inputs.options)
        if not scheme.adaptive:
            return super().run(inputs, terms)
        progress = self.progress(inputs.options, scheme)
        x, c, *_ = self.start(inputs, terms)
        method = DualAveraging(inputs.design, inputs.loss, terms.penalty, terms.lam, referee_for(2))
        method.run(x, progress)
        return Run(x, c, *progress.history())


fusedLeastR = solver(
    FusedLasso("fusedLeastR", lifting=Flag.IGNORED, adapting=Flag.READ),
    LeastResult,
    """The fused lasso, which makes neighbouring coefficients equal.

        minimise  1/2 ||Ax - y||^2 + lambda ||x||_1 + lambda2 sum_j |x_(j+1) - x_j|

    lambda is z and lambda2 is fusedPenalty; under rFlag = 1 both are multiplied by max|A'y|.
    """,
)

fusedLogisticR = solver(
    FusedLasso("fusedLogisticR", logistic=True, has_ridge=True),
    LogisticResult,
    """Logistic regression with the fused lasso.

        minimise  sum_i w_i log(1 + exp(-y_i (a_i'x + c))) + rho/2 ||x||^2
                  + lambda ||x||_1 + lambda2 sum_j |x_(j+1) - x_j|

    The weights w sum to 1. lambda is z, lambda2 is fusedPenalty and rho is rsL2; under rFlag = 1
    all three are multiplied by the lambda_max of LogisticR.
    """,
)
