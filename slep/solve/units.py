"""Centre and scale a problem without touching A, and take its solutions back."""

import math
from typing import Any

import numpy as np

from slep._ext.designs.design import Design
from slep._ext.small import extent
from slep._ext.working_set.spreads import exact_variances
from slep._types import Array, Indices
from slep.solve.samples import Samples

# A variance below this share of the squared mean has lost half its digits to cancellation.
DOUBTFUL = 1e-7
# Sizes within this factor of 1 are left as they are.
ORDINARY = 2.0**20


class Units:
    """The change of variables to the problem that is solved, whose numbers are of ordinary size.

    Its x, lam, ridge and objective, times `coef`·`column_scale`, `lam`, `ridge` and `objective`,
    are the user's. Making a `Units` gives `y` and `weights`, and normalises the design by `centre`
    and `scale`, which is 0 for a constant column.
    """

    def __init__(self, samples: Samples, design: Design, intercept: bool, standardize: bool):
        lightest, heaviest = extent(samples.weights)
        weight, self.is_even = _power_of_two(heaviest), lightest == heaviest
        self.weights = samples.weights / weight
        self.y, self.y_shift, self.y_scale = samples.y, np.zeros(design.k), 1.0
        if samples.classes is None:
            self._scale_responses(samples, intercept)
        else:
            self.weights, weight = self.weights / self.weights.sum(), 1.0
        self.centre: Array | None = None
        self.scale: Array | None = None
        self.column_scale: Array | None = None
        self.variances: Array | None = None
        size = self._scale_columns(samples, design, intercept, standardize)
        self.coef = self.y_scale / size
        self.lam = weight * size * self.y_scale
        self.ridge = weight * size * size
        self.objective = weight * self.y_scale * self.y_scale

    def _scale_responses(self, samples: Samples, intercept: bool) -> None:
        if intercept:
            # Less one of its own entries, a constant response is exactly 0.
            firsts = samples.starts[:-1]
            if not self.is_even:
                used = np.flatnonzero(self.weights)
                firsts = used[used.searchsorted(firsts)]
            self.y_shift = samples.y[firsts]
            self.y = self.y - self.y_shift.repeat(samples.sizes)
        if not self.is_even:
            self.y = np.where(self.weights > 0, self.y, 0)
        least, greatest = extent(self.y)
        self.y_scale = _power_of_two(max(-least, greatest))
        self.y = self.y / self.y_scale

    def _scale_columns(
        self, samples: Samples, design: Design, intercept: bool, standardize: bool
    ) -> float:
        """Normalise the design, and return the common factor by which that divides it."""
        if design.matrix.opaque:
            if standardize:
                raise ValueError("standardize needs the entries of A, which an operator hides")
            return 1.0
        self.centre, variances = _moments(samples, design, self.weights, self.is_even, intercept)
        self.variances = variances
        if standardize:
            varies = variances > 0
            self.column_scale = 1 / np.sqrt(np.where(varies, variances, 1))
            self.scale = self.column_scale * varies
            design.normalise(self.centre, self.scale)
            return 1.0
        least, greatest = extent(variances)
        size = _power_of_two(math.sqrt(greatest))
        self.scale = None if size == 1 and least > 0 else (variances > 0) / size
        design.normalise(self.centre, self.scale)
        return size

    @property
    def is_tame(self) -> bool:
        """Whether products of the raw columns lose at most a bit to cancellation or underflow."""
        variances: Any = self.variances
        least = ORDINARY**-4 if self.centre is None else np.maximum(self.centre**2, ORDINARY**-4)
        return bool(((variances >= least) | (variances == 0)).all())

    def scaled_start(self, coef: Array) -> Array:
        x = coef / self.coef
        return x if self.column_scale is None else x / self.column_scale.T

    def restore(
        self, offsets: Indices, rows: Indices, values: Array, intercepts: Array
    ) -> tuple[Array, Array]:
        """The values and intercepts of fits whose non-zero rows are cut at the offsets."""
        values = values * self.coef
        if self.column_scale is not None:
            values *= self.column_scale.T[rows]
        intercepts = intercepts * self.y_scale + self.y_shift
        if self.centre is not None and len(rows):
            filled = offsets[:-1] < offsets[1:]
            shifts = np.add.reduceat(values * self.centre.T[rows], offsets[:-1][filled])
            intercepts[filled] -= shifts
        return values, intercepts


def _moments(
    samples: Samples, design: Design, weights: Array, is_even: bool, intercept: bool
) -> tuple[Array | None, Array]:
    """Each block's weighted column means, if there is an intercept, and variances about them."""
    blocks = len(design.sums)
    mass: Any
    if is_even:
        sums, squares, mass = design.sums, design.squares, samples.sizes[:blocks, None]
    else:
        if samples.shared:  # the responses share one centre and scale
            weights = np.tile(weights.reshape(design.k, -1).sum(axis=0), design.k)
        weights = weights / weights.max()
        (sums, squares), mass = design.moments(weights), samples.by_task(weights)[:blocks, None]
    if not intercept:
        return None, squares / mass
    means = sums / mass
    mean_squares = means * means
    variances = squares / mass - mean_squares
    is_doubtful = variances < DOUBTFUL * mean_squares
    if np.count_nonzero(is_doubtful):
        doubtful = np.flatnonzero(is_doubtful.any(axis=0))
        variances[:, doubtful] = exact_variances(design, doubtful, weights)[:blocks]
    return means, variances


def _power_of_two(size: float) -> float:
    """A factor that brings a size near 1 without rounding; 1 if it is 0 or ordinary."""
    if size == 0 or 1 / ORDINARY < size < ORDINARY:
        return 1.0
    return math.ldexp(0.5, math.frexp(size)[1])
