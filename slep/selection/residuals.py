"""What the fits of a path leave unexplained, and which columns could explain it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, lsqr

from slep._core.types import Array
from slep._ext.designs.design import Design
from slep.selection.fitter import PathFitter
from slep.selection.protocols import predicts_held_out
from slep.solve import Path
from slep.solve.samples import laid_out
from slep.solve.storage import packed_share
from slep.solve.units import Units

# So many random vectors give the spreads of an operator's columns to about an eighth.
PROBES = 32
# The most iterations of a regression of the residuals, each of two passes over A.
ITERATIONS = 50


class Residuals:
    """The residuals of a path on all rows. Vectors have one entry per row and task."""

    def __init__(self, fitter: PathFitter, fits: Path) -> None:
        pool, weights = fitter.pool, fitter.weights(None)
        self.fits = fits
        self.intercept = bool(fitter.options["intercept"]) or not pool.loss.has_intercept
        self.is_one_sided = bool(fitter.options.get("nonnegative"))
        given = None if weights is None else pool.as_given(weights)
        offset = None if pool.offset is None else pool.as_given(pool.offset)
        samples = laid_out(pool.A, pool.as_given(pool.y), given, None, pool.loss, offset=offset)
        self.samples = samples
        self.weights = samples.weights / samples.weights.sum()
        self.kernel = samples.kernel(pool.loss, samples.y, self.weights, False)
        share = packed_share(pool.A, samples.matrix)
        self.design = Design(samples.matrix, samples.starts, samples.shared, share)
        self.own = None
        if predicts_held_out(fits):
            self.own = fits.held_out(pool.rows_as_given(np.arange(pool.m)))

    def _predictions(self, i: int) -> Array:
        if self.own is not None:
            return np.ascontiguousarray(self.own[i].T.ravel(), float)
        fit = self.fits[i]
        products = self.design.forward(fit.coef.reshape(len(fit.coef), -1))
        return products + np.repeat(fit.intercept, self.samples.sizes)

    def deviance(self, i: int) -> float:
        """That of fit i, up to a factor."""
        return self.kernel.expand(self._predictions(i), 0)[0]

    def columns(self, i: int = -1) -> "ColumnEvidence":
        _, slopes, curvatures = self.kernel.expand(self._predictions(i), 0)
        slopes, curvatures = (
            slopes.copy(),
            self.samples.loss.expected_curvature(curvatures, self.weights),
        )
        if self.design.matrix.opaque:
            design = self.design
            scales = remaining = self._probed_scales()
        else:
            units = Units(self.samples, self.intercept, True)
            assert units.column_scale is not None
            design, scales, remaining = units.design, units.column_scale.T, np.ones(1)
        return ColumnEvidence(design, remaining, 1 / scales, slopes, curvatures, self.is_one_sided)

    def _probed_scales(self) -> Array:
        """1 / spread for an operator: the variance of a column's product with noise is its own."""
        rng, samples, variances = np.random.default_rng(0), self.samples, np.zeros(1)
        shares = self.weights / samples.by_task(self.weights).repeat(samples.sizes)
        for _ in range(PROBES):
            probe = np.sqrt(shares) * rng.standard_normal(len(shares))
            if self.intercept:
                probe -= shares * samples.by_task(probe).repeat(samples.sizes)
            variances = variances + self.design.adjoint(probe) ** 2 / PROBES
        return 1 / np.sqrt(np.where(variances > 0, variances, 1))


class ColumnEvidence:
    """How well each column explains one fit's residuals. The design times `scales` is standardised.

    Attributes:
        spreads: The deviations of the columns as given.
        gradients: The size of the loss's derivative in each coefficient, up to one factor.
        evidence: Each one's score statistic: for noise, the size of a standard normal variable.
    """

    def __init__(
        self,
        design: Design,
        scales: Array,
        spreads: Array,
        slopes: Array,
        curvatures: Array,
        is_one_sided: bool,
    ) -> None:
        self.design, self.scales, self.roots = design, scales, np.sqrt(curvatures)
        self.working = -slopes / np.where(self.roots > 0, self.roots, np.inf)
        signed = design.adjoint(-slopes) * scales
        sizes = np.maximum(signed, 0) if is_one_sided else np.abs(signed)
        noise = np.hypot.reduceat(np.abs(slopes), design.starts[:-1])
        self.spreads = np.broadcast_to(spreads, sizes.shape)
        self.gradients, self.evidence = sizes * spreads, sizes / np.where(noise > 0, noise, np.inf)

    def explain_more(self, others: NDArray[np.bool_], used: NDArray[np.bool_]) -> bool:
        """Whether the F statistic for adding `others` is a standard deviation above its mean."""
        added = np.count_nonzero(others)
        free = np.count_nonzero(self.roots) - np.count_nonzero(used) - added - self.design.k
        if added == 0 or free < 1:
            return False
        before, after = self._unexplained(used), self._unexplained(used | others)
        threshold = 1 + math.sqrt(2 / added + 2 / free)
        return bool((before - after) / added > threshold * after / free)

    def _unexplained(self, chosen: NDArray[np.bool_]) -> float:
        design, roots, scales = self.design, self.roots, self.scales * chosen
        columns = LinearOperator(
            (len(roots), chosen.size),
            lambda x: roots * design.forward(x.reshape(chosen.shape) * scales),
            lambda r: (design.adjoint(roots * r) * scales).ravel(),
            dtype=float,
        )
        unit = self.working / np.hypot.reduce(self.working)
        return lsqr(columns, unit, atol=1e-4, iter_lim=ITERATIONS)[3] ** 2
