"""When a least-squares path on a tall A turns to the root of its Gram matrix, and how."""

import math
from contextvars import ContextVar

import numpy as np

from slep._core.gram import gram_matrix, gram_root
from slep._core.gram_trigger import GramTrigger
from slep._core.types import Array
from slep._ext import tuning
from slep._ext.certified.losses.squares import Squares
from slep._ext.certified.solver import Solutions, Solver
from slep._ext.designs.dense import Dense
from slep._ext.designs.design import Design
from slep.solve.columns import Columns, Normalisation
from slep.solve.cross_products import CrossProducts, SharedProducts
from slep.solve.samples import Samples
from slep.solve.units import Units

# The rounding of a Gram matrix leaves no room for a smaller tolerance.
LEAST_TOL = 1e-8
# It blurs this share of a column's length, and leaves a condition number up to this one unharmed.
BLURRED, WELL_CONDITIONED = 1e-6, 1e4
# Rounding must not move the lambda at which the coefficients vanish. So a reduction's lambda_max is
# raised by the first share, and counts as reached within the second, whose square bounds the gap.
ABOVE_LAMBDA_MAX, BELOW_LAMBDA_MAX = 1e-13, 1e-8
# A reduction comes first if a support of this share of the features would repay it.
UP_FRONT_SHARE = 0.1

# Set around the fits of a cross-validation. It passes through any solver that calls `path`.
shared_products: ContextVar[SharedProducts | None] = ContextVar("shared_products", default=None)


def break_even(samples: Samples, count: int, tol: float) -> float:
    """The support at which `count` fits cost as much as a reduction; Inf if there can be none."""
    k = len(samples.starts) - 1
    final = GramTrigger(samples.matrix, k).support_limit(count)
    if final == math.inf or tol < LEAST_TOL or not isinstance(samples.A, np.ndarray):
        return math.inf
    weights = samples.weights.reshape(k, -1)
    return final if samples.loss.is_least_squares and (weights == weights[0]).all() else math.inf


def products_for(samples: Samples, count: int, tol: float) -> CrossProducts | None:
    """Those of a problem that should not even start without them. They also check A."""
    if (final := break_even(samples, count, tol)) == math.inf:
        return None
    if (shared := shared_products.get()) is not None and shared.covers(samples):
        return shared.of(samples)
    is_cheap = final <= UP_FRONT_SHARE * samples.matrix.n
    return CrossProducts.of(samples) if is_cheap and samples.weights.all() else None


def products_to_share(
    samples: Samples, count: int, tol: float, folds: int
) -> SharedProducts | None:
    """For a path on all samples and one per fold, which together multiply each row twice."""
    if 2 * break_even(samples, count, tol) / (folds + 1) > UP_FRONT_SHARE * samples.matrix.n:
        return None
    if not (samples.weights.all() or np.isfinite([samples.A.min(), samples.A.max()]).all()):
        return None
    products = CrossProducts.of(samples)
    return products and SharedProducts(samples.A, samples.y, samples.weights, products)


def looks_dense(solver: Solver, least: float, final: float, n: int) -> bool:
    """Whether the gradient at 0 already shows that the support at `least` will pass `final`.

    Correlated columns overstate it, so the count is taken halfway down. A wrong yes costs no more
    than any method that starts with the Gram matrix.
    """
    if final >= n or least >= solver.lambda_max:
        return False
    count = solver.count_above(math.sqrt(least * solver.lambda_max))
    return count > min(final, tuning.CORRELATED_SHARE * n)


class Reduction:
    """The `columns` of the small problem, which has no intercept."""

    def __init__(self, units: Units) -> None:
        m, n, k = units.samples.matrix.m, units.n, units.k
        weights, y = units.weights[:m], units.y.reshape(k, m).T
        self.means = weights @ y / weights.sum() if units.has_intercept else np.zeros(k)
        gram, self.lengths = _gram(units, self.means)
        root, self.least_pivot = gram_root(gram, self.lengths)
        starts = np.arange(k + 1) * len(root)
        self.columns = Columns(
            Design(Dense(root[:, :n]), starts, True),
            Squares(root[:, n:].T.ravel(), np.ones(starts[-1]), starts, False),
            lambda features: Normalisation(*(np.full((k, len(features)), v) for v in (0, 0, 1))),
        )

    def resolves(self, lam: float) -> bool:
        """Whether no direction that the Gram matrix has lost to rounding can matter at lam."""
        n = self.columns.design.n
        blur = BLURRED * self.lengths[:n].max() * self.lengths[n:].max()
        return bool(lam > blur or self.least_pivot * WELL_CONDITIONED > 1)

    def amended(self, found: Solutions, tol: float) -> Solutions:
        """Give the fits their intercepts, and widen their gaps by the Gram matrix's rounding."""
        terms = np.abs(found.values).sum(axis=1) * self.lengths[found.rows]
        sizes = np.diff(np.append(0, np.cumsum(terms))[found.offsets])
        sizes += self.lengths[self.columns.design.n :].sum()
        gap = found.gap + np.finfo(float).eps * len(self.lengths) * sizes**2
        return found._replace(
            gap=gap,
            converged=gap <= tol * found.objective,
            intercepts=np.tile(self.means, (len(gap), 1)),
        )


def _gram(units: Units, means: Array) -> tuple[Array, Array]:
    """Its upper triangle, and the lengths of the columns whose products were rounded."""
    n, k, m = units.n, units.k, units.samples.matrix.m
    if units.products is None:
        roots = np.sqrt(units.weights[:m])
        y = (units.y.reshape(k, m).T - means) * roots[:, None]
        gram = gram_matrix(np.asarray(units.samples.A), y, units.centre, units.scale, roots)
        return gram, np.sqrt(gram.diagonal())
    centre, scale = np.zeros(n + k), np.full(n + k, 1 / units.y_scale)
    centre[:n] = 0 if units.centre is None else units.centre
    scale[:n] = 1 if units.scale is None else units.scale
    scale /= math.sqrt(units.weight)
    gram, lengths = units.products.about(None if units.has_intercept else centre)
    if (scale != 1).any():
        gram *= scale
        gram *= scale[:, None]
    return gram, lengths * scale
