"""When a least-squares path on a tall A turns to the root of its Gram matrix, and how."""

import math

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
from slep.solve.samples import Samples
from slep.solve.units import Units

# The rounding of a Gram matrix leaves no room for a smaller tolerance.
LEAST_TOL = 1e-8
# It blurs this share of a column's length, and leaves a condition number up to this one unharmed.
BLURRED, WELL_CONDITIONED = 1e-6, 1e4


def break_even(samples: Samples, count: int, tol: float) -> float:
    """The support at which `count` fits cost as much as a reduction; Inf if there can be none."""
    k = len(samples.starts) - 1
    final = GramTrigger(samples.matrix, k).support_limit(count)
    if final == math.inf or tol < LEAST_TOL or not isinstance(samples.A, np.ndarray):
        return math.inf
    weights = samples.weights.reshape(k, -1)
    return final if samples.loss.is_least_squares and (weights == weights[0]).all() else math.inf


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
        A, k = np.asarray(units.samples.A), units.design.k
        m, n = A.shape
        weights, y = units.weights[:m], units.y.reshape(k, m).T
        self.means = weights @ y / weights.sum() if units.has_intercept else np.zeros(k)
        gram, self.lengths = _gram(A, y - self.means, weights, units)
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


def _gram(A: Array, y: Array, weights: Array, units: Units) -> tuple[Array, Array]:
    """Its upper triangle, and the lengths of the columns whose products were rounded."""
    roots = None if (weights == 1).all() else np.sqrt(weights)
    y = y if roots is None else y * roots[:, None]
    # Without an intercept only indicators have a centre, and the formula below needs all means.
    if not units.is_tame or (units.centre is not None and not units.has_intercept):
        gram = gram_matrix(A, y, units.centre, units.scale, roots, pool=units.design.pool)
        return gram, np.sqrt(gram.diagonal())
    # Centring and scaling afterwards spares a copy of A, which is a fifth of the time.
    gram, n = gram_matrix(A, y, None, None, roots, pool=units.design.pool), A.shape[1]
    scale = np.append(np.ones(n) if units.scale is None else units.scale, np.ones(y.shape[1]))
    lengths = np.sqrt(gram.diagonal()) * scale
    if units.centre is not None:
        gram[:n, :n] -= weights.sum() * units.centre.T * units.centre
    return gram * scale * scale[:, None], lengths
