"""Choose lambda by BIC (Schwarz, 1978) or the extended BIC (Chen and Chen, 2008)."""

import math
from typing import Any

import numpy as np
import scipy

from slep._core.coding import coding_in
from slep._core.limits import lambda_count
from slep._core.missing import read_choice
from slep._core.types import Array, ArrayLike, MatrixLike, PerSample
from slep._core.warnings import warn_caller
from slep._ext.core import arguments
from slep._ext.designs.design import Design
from slep.losses import LossLike, as_loss
from slep.penalties import Penalty
from slep.penalties.columns import placed
from slep.selection.criterion_curve import CriterionCurve
from slep.selection.freedom import FreedomCounter, check_countable
from slep.selection.grid_end import FIRST_RATIO
from slep.solve import Path, path
from slep.solve.functions import read_grid
from slep.solve.samples import Samples, laid_out
from slep.solve.storage import packed_share

# The default grid is extended at most this many times, each time by its original length.
MOST_EXTENSIONS = 5
# The criterion is past its minimum once it has risen by the cost of this many degrees of freedom.
TURNED = 5
# With more candidates per observation than the first share, a fit may use only the second.
MANY_CANDIDATES, MOST_CHOSEN = 0.75, 0.5


def select_by_bic(
    A: MatrixLike,
    y: PerSample,
    penalty: Penalty,
    lambdas: ArrayLike | None = None,
    loss: LossLike = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    criterion: str = "ebic",
    gamma: float = 1.0,
    relative: bool = False,
    n_lambdas: int = 100,
    min_ratio: float | None = None,
    **options: Any,
) -> CriterionCurve:
    """Fit one path, and choose the fit with the lowest information criterion.

        bic:   -2·log likelihood + df·log(m)
        ebic:  bic + 2·gamma·log(the number of ways to choose that many coefficients)

    Here df is the degrees of freedom, and m the number of observations (under the Cox loss, of
    events). With many features, the path ends before a fit could explain pure noise, because from
    there on both criteria keep falling.

    Args:
        A, y, lambdas, intercept, tol, relative, n_lambdas: As in `slep.path`.
        penalty: `L1`, `AdaptiveL1`, `MCP`, `SCAD`, `Fused` or `Relaxed`. For other penalties, and
            with a ridge, the degrees of freedom are not known.
        loss: As in `slep.fit`, but not "huber", which has no likelihood.
        criterion: "ebic" (the default) for the extended BIC, or "bic". The plain BIC selects too
            many features if there are more features than samples.
        gamma: The weight of the extra term of the extended BIC, from 0 to 1 (default 1).
        min_ratio: The smallest lambda of the default grid, as a fraction of lambda_max. By default
            the grid goes down to 0.01, and then further until the criterion has passed its minimum.
        options: Other keywords of `slep.path`, such as unpenalized, standardize, offset and
            sample_weight.

    Returns:
        A `CriterionCurve`. Its attribute `best` is the chosen fit.

    References:
        Schwarz (1978). Estimating the dimension of a model. Annals of Statistics 6.
        Chen and Chen (2008). Extended Bayesian information criteria for model selection with large
            model spaces. Biometrika 95.
    """
    judge = _Judge(A, y, penalty, loss, intercept, criterion, gamma, options)
    n_lambdas = lambda_count(n_lambdas, "n_lambdas")
    grid, relative = read_grid(
        lambdas, relative, n_lambdas, FIRST_RATIO if min_ratio is None else min_ratio
    )
    options["max_features"] = judge.most_features(options.get("max_features"))
    is_open = lambdas is None and min_ratio is None and n_lambdas > 1
    for extension in range(MOST_EXTENSIONS + 1):
        fits = path(A, y, penalty, grid, loss, intercept, tol, relative=relative, **options)
        curve = judge.curve(fits)
        if not is_open or len(fits) < len(grid) or judge.has_turned(curve):
            break
        grid = grid[1] ** np.arange((extension + 2) * (n_lambdas - 1) + 1)
    judge.check(curve, is_open)
    return curve


class _Judge:
    def __init__(
        self,
        A: MatrixLike,
        y: PerSample,
        penalty: Penalty,
        loss: LossLike,
        intercept: bool,
        criterion: str,
        gamma: float,
        options: dict[str, Any],
    ) -> None:
        arguments.choice(criterion, "criterion", ("bic", "ebic"))
        gamma = arguments.fraction(gamma, "gamma")
        if not isinstance(penalty, Penalty):
            raise ValueError(f"penalty is {penalty!r:.60}; it must be from slep.penalties")
        if not (loss := as_loss(loss)).has_likelihood:
            raise ValueError(
                f"the loss {type(loss).__name__} has no likelihood, which BIC needs; use "
                "cross_validate"
            )
        self.criterion, self.gamma = criterion, gamma if criterion == "ebic" else 0
        weights, rows, offset = map(options.get, ("sample_weight", "rows", "offset"))
        on_missing = read_choice(options.get("on_missing", "error"))
        samples = self.samples = laid_out(A, y, weights, rows, loss, on_missing, offset)
        n, k, self.frequencies = samples.matrix.n, len(samples.starts) - 1, samples.frequencies
        self.kernel = samples.kernel(
            loss, samples.y, self.frequencies / self.frequencies.sum(), False
        )
        ridge = arguments.nonnegative(options.get("ridge", 0), "ridge")
        check_countable(penalty, ridge, self.kernel.couples_tasks)
        penalty = placed(penalty, samples.features, n, options.get("unpenalized"))
        self.counter = FreedomCounter(
            penalty, n, k, self.kernel.couples_tasks, coding_in(samples.features)
        )
        self.size = loss.sample_size(samples.y, self.frequencies)
        has_intercept = arguments.switch(intercept, "intercept") and loss.has_intercept
        self.intercepts = self.counter.outputs if has_intercept else 0
        self.is_standardised = options.get("standardize", False)
        left = self.size - self.intercepts - self.counter.free
        self.limit = _most_chosen(self.counter.candidates, left)

    def most_features(self, given: int | None) -> int | None:
        """A fit with more features than this is past the limit."""
        if self.counter.counts_blocks or self.limit >= self.counter.candidates:
            return given
        # Each categorical has a feature more than its degrees of freedom, which are at least 1.
        most = self.limit * (1 if self.counter.coding is None else 2)
        most += int(np.count_nonzero(self.counter.is_free))
        return most if given is None else min(most, arguments.count(given, "max_features"))

    def curve(self, fits: Path) -> CriterionCurve:
        samples, counter = self.samples, self.counter
        design = _design(samples)
        scales = fits.deviations_of(np.arange(design.n)) if self.is_standardised else None
        chosen, free, likelihoods = np.empty((3, len(fits)))
        for i, fit in enumerate(fits):
            x = fit.coef.reshape(design.n, -1)
            chosen[i], free[i] = counter.of_chosen(x, scales), counter.of_free(x)
            predictors = design.forward(x) + np.repeat(fit.intercept, samples.sizes)
            likelihoods[i] = samples.loss.log_likelihood(
                self.kernel, predictors, self.frequencies, samples.starts
            )
        freedom = (chosen + free + self.intercepts).astype(np.intp)
        values = freedom * math.log(self.size) - 2 * likelihoods
        values += 2 * self.gamma * _log_ways(counter.candidates, chosen)
        values[(chosen > self.limit) | ~fits.converged] = np.inf
        self.chosen = chosen
        return CriterionCurve(fits, self.criterion, values, freedom, self.size)

    def has_turned(self, curve: CriterionCurve) -> bool:
        """Whether the criterion has passed its minimum, or is flat with every candidate in use."""
        values = curve.values
        if not (curve.path.lambda_max and np.isfinite(values[-1])):
            return True
        if self.chosen[-1] >= self.counter.candidates:
            return bool(values[-1] > values[-1 - len(values) // 10] - 0.1)
        return bool(values[-1] > values.min() + TURNED * math.log(self.size))

    def check(self, curve: CriterionCurve, is_open: bool) -> None:
        is_judged = np.isfinite(curve.values)
        if not is_judged.any():
            raise ValueError(
                f"no fit can be judged by the criterion: each has over {self.limit} degrees of "
                "freedom from the penalised features, or did not converge; give larger lambdas, "
                "or use the default grid"
            )
        best, lambdas = curve.best_index, curve.lambdas
        if (self.chosen > self.limit).any():
            if self.chosen[best] > max(self.limit / 2, 0.8 * self.chosen[is_judged].max()):
                remedy = "cross_validate" if self.gamma == 1 else 'criterion="ebic" with gamma=1'
                warn_caller(
                    f"the best fit has {self.chosen[best]:.0f} degrees of freedom from the "
                    f"penalised features, near the limit of {self.limit} beyond which it could "
                    f"explain noise; use {remedy}"
                )
        elif not is_open and 0 < lambdas[best] == lambdas.min() < lambdas.max():
            warn_caller(
                "the least lambda of the given grid is best, so a better model may lie below it; "
                "give a grid that goes lower, or use the default grid, which is extended as far "
                "as needed"
            )


def _design(samples: Samples) -> Design:
    share = packed_share(samples.A, samples.matrix)
    return Design(samples.matrix, samples.starts, samples.shared, share)


def _log_ways(count: int, chosen: Array) -> Array:
    """The logarithm of the binomial coefficient, which is kept from falling again past its top."""
    chosen = np.minimum(chosen, count // 2)
    return -math.log(count + 1) - scipy.special.betaln(count - chosen + 1, chosen + 1)


def _most_chosen(candidates: int, size: float) -> int:
    """The most degrees of freedom at which EBIC still rejects the best fit to pure noise.

    The best s candidates lower -2·log likelihood of pure noise by about 2·log_ways·m / (m - s), and
    cost s·log(m) + 2·log_ways. So the limit is where 2·log_ways reaches (m - s)·log(m).
    """
    if candidates <= MANY_CANDIDATES * size:
        return candidates
    sizes = np.arange(1.0, max(MOST_CHOSEN * size, 1) + 0.5)
    is_safe = 2 * _log_ways(candidates, sizes) <= (size - sizes) * math.log(max(size, 1))
    return max(int(np.logical_and.accumulate(is_safe).sum()), 1)
