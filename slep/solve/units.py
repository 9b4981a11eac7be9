"""Centre and scale a problem, and take its solutions back."""

import math

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.threads import thread_count
from slep._core.types import Array, Indices
from slep._ext.certified.losses.loss import Loss as LossKernel
from slep._ext.certified.unscaling import unscale
from slep._ext.core.small import extent
from slep._ext.designs.design import Design
from slep.solve.categoricals import Indicators
from slep.solve.columns import Normalisation
from slep.solve.cross_products import CrossProducts
from slep.solve.moments import Moments, column_moments, moments_from, recentred
from slep.solve.samples import Samples
from slep.solve.storage import packed_share

# Sizes within this factor of 1 are left as they are.
ORDINARY = 2.0**20
# The loss ignores a column if it sees less than about this share of its spread.
IGNORED = 1e-13


class Units:
    """The change of variables to the problem that is solved, whose numbers are of ordinary size.

    Its x, lam, ridge and objective, times `coef`·`column_scale`, `lam`, `ridge` and `objective`,
    are the user's. It has the `loss`, the targets `y`, the `weights` (over `weight`) and the
    `design`, which is that of `samples` normalised by `centre` and `scale`. The scale is 0 for a
    column that is constant or `excluded`. `samples` are the given ones, less any `shifts` of their
    columns. The `indicators` are those of the categoricals of a `coding`. If the samples'
    `products` are given, A is not read until the design is first used.
    """

    def __init__(
        self,
        samples: Samples,
        intercept: bool,
        standardize: bool,
        excluded: NDArray[np.bool_] | None = None,
        coding: Coding | None = None,
        products: CrossProducts | None = None,
    ) -> None:
        self.has_intercept, self.coding = intercept, coding
        self.indicators: Indicators | None = None
        self.samples, self.products, self.excluded = samples, products, excluded
        self.n, self.k = samples.matrix.n, len(samples.starts) - 1
        self._design = _design(samples) if products is None else None
        lightest, heaviest = extent(samples.weights)
        weight, self.is_even = _power_of_two(heaviest), lightest == heaviest
        self.weights = samples.weights / weight
        self.y, self.y_shift, self.y_scale = samples.y, np.zeros(self.k), 1.0
        self.loss = samples.loss
        if self.loss.is_of_residuals:
            self._scale_responses(intercept)
        if self.loss.is_mean:
            self.weights, weight = self.weights / self.weights.sum(), 1.0
        self.centre: Array | None = None
        self.shifts: Array | None = None
        self.scale: Array | None = None
        self.column_scale: Array | None = None
        self.variances: Array | None = None
        size = self._scale_columns(intercept, standardize)
        self._exclude_ignored()
        self.weight, self.coef = weight, self.y_scale / size
        self.lam = weight * size * self.y_scale
        self.ridge = weight * size * size
        self.objective = weight * self.y_scale * self.y_scale

    @property
    def design(self) -> Design:
        if self._design is None:
            self._design = _design(self.samples)
            self._normalise()
        return self._design

    def _normalise(self) -> None:
        if self._design is not None:
            self._design.normalise(self.centre, self.scale)

    def _moments(self, intercept: bool) -> Moments:
        known = self.products and moments_from(self.products, self.n, intercept)
        weights = None if self.is_even else self.weights
        return known or column_moments(self.samples, self.design, weights, intercept)

    def _scale_responses(self, intercept: bool) -> None:
        samples, loss = self.samples, self.loss
        origins = loss.origins(self.y, self.weights, samples.starts) if intercept else None
        if origins is not None:
            self.y, self.y_shift = self.y - origins.repeat(samples.sizes), origins
        y = self.y if self.is_even else np.where(self.weights > 0, self.y, 0)
        least, greatest = extent(y)
        unit = _power_of_two(max(-least, greatest))
        if (scaled := loss.in_units_of(unit)) is not None:
            self.y, self.y_scale, self.loss = y / unit, unit, scaled

    def kernel(self, intercept: bool) -> LossKernel:
        return self.samples.kernel(self.loss, self.y, self.weights, intercept)

    def _scale_columns(self, intercept: bool, standardize: bool) -> float:
        """Normalise the design, and return the common factor by which that divides it."""
        if self.samples.matrix.opaque:
            if standardize:
                raise ValueError("standardize needs the entries of A, which an operator hides")
            if self.excluded is not None:
                self.exclude(np.flatnonzero(self.excluded))
            return 1.0
        moments = self._moments(intercept)
        if moments.far is not None:
            self.samples, self.shifts = recentred(self.samples, moments.far)
            self._design, weights = None, None if self.is_even else self.weights
            moments = column_moments(self.samples, self.design, weights, intercept)
        self.centre, variances = moments.means, moments.variances
        if self.excluded is not None:
            variances[:, self.excluded] = 0
        self.variances, size = variances, 1.0
        if self.coding is not None and self.coding.is_categorical.any():
            size = self._scale_with_indicators(self.coding, standardize)
        elif standardize:
            varies = variances > 0
            self.column_scale = 1 / np.sqrt(np.where(varies, variances, 1))
            self.scale = self.column_scale * varies
        else:
            least, greatest = extent(variances)
            size = _power_of_two(math.sqrt(greatest))
            self.scale = None if size == 1 and least > 0 else (variances > 0) / size
        self._normalise()
        return size

    def _scale_with_indicators(self, coding: Coding, standardize: bool) -> float:
        """Indicators are centred and scaled whatever is done to the other columns."""
        assert self.variances is not None
        means, variances = self.centre, self.variances
        if means is None:
            means, variances, _ = self._moments(True)
        assert means is not None
        indicators = self.indicators = Indicators(coding, means, variances)
        own, varies = indicators.features, self.variances > 0
        if self.centre is None:
            self.centre = np.zeros_like(means)
            self.centre[:, own] = indicators.shares
        squares = self.variances.copy() if standardize else np.ones_like(variances)
        squares[:, own] = indicators.squared_scales
        varies &= squares > 0
        squares[~varies] = 1
        self.column_scale = 1 / np.sqrt(squares)
        size = _power_of_two(math.sqrt((self.variances / squares).max()))
        self.scale = self.column_scale * varies / size
        return size

    def _exclude_ignored(self) -> None:
        """A column that the loss ignores, as one of strata, would get an arbitrary coefficient."""
        contrast = self.loss.contrast(self.y, self.weights, self.samples.starts)
        if contrast is None or self.variances is None:
            return
        spreads = np.sqrt(self.variances) * (1 if self.scale is None else self.scale)
        limits = IGNORED * np.abs(contrast).sum() * spreads.T
        if (is_ignored := (np.abs(self.design.adjoint(contrast)) <= limits).all(axis=1)).any():
            self.exclude(np.flatnonzero(is_ignored))

    def exclude(self, features: Indices) -> None:
        """Keep these features at 0, by taking their columns out of the design."""
        n = self.n
        self.excluded = np.zeros(n, bool) if self.excluded is None else self.excluded.copy()
        self.excluded[features] = True
        self.scale = (np.ones((1, n)) if self.scale is None else self.scale) * ~self.excluded
        self._normalise()

    def normalisation(self, features: Indices) -> Normalisation:
        table = np.zeros((3, self.k, len(features)))
        table[2] = 1
        for place, part in enumerate((self.centre, self.shifts, self.scale)):
            if part is not None:
                table[place] = part.take(features, axis=1)
        return Normalisation(*table)

    def scaled_start(self, coef: Array) -> Array:
        x = coef / self.coef
        if self.excluded is not None:
            x[self.excluded] = 0
        return x if self.column_scale is None else x / self.column_scale.T

    def restore(
        self, offsets: Indices, rows: Indices, values: Array, intercepts: Array
    ) -> tuple[Array, Array]:
        """The values and intercepts of fits whose non-zero rows are cut at the offsets."""
        values, intercepts = values.copy(), intercepts * self.y_scale + self.y_shift
        centre = self.centre
        if centre is not None and self.shifts is not None:
            centre = centre + self.shifts
        unscale(offsets, rows, values, intercepts, self.coef, self.column_scale, centre)
        return values, intercepts


def _design(samples: Samples) -> Design:
    matrix, responses = samples.matrix, len(samples.starts) - 1 if samples.shared else 1
    return Design(
        matrix,
        samples.starts,
        samples.shared,
        packed_share(samples.A, matrix),
        threads=thread_count(matrix.entries * responses),
    )


def _power_of_two(size: float) -> float:
    """A factor that brings a size near 1 without rounding; 1 if it is 0 or ordinary."""
    if size == 0 or 1 / ORDINARY < size < ORDINARY:
        return 1.0
    return math.ldexp(0.5, math.frexp(size)[1])
