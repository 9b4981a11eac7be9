"""The means and variances of A's columns, and a copy of A for means that dwarf their spreads."""

from typing import NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.matrices import is_compilable
from slep._core.types import Array, MatrixLike
from slep._ext.certified.spreads import exact_variances
from slep._ext.designs.design import Design
from slep.solve.columns import DEPENDENT
from slep.solve.cross_products import CrossProducts
from slep.solve.samples import Samples
from slep.solve.storage import matrix_of, stacked

# A variance below this share of the squared mean has lost half its digits to cancellation.
DOUBTFUL = 1e-7


class Moments(NamedTuple):
    """One row per block of rows. Without an intercept there are no means, and the centre is 0.

    `far` is None, or has the means that are too large to be left in A, and 0 for the others.
    """

    means: Array | None
    variances: Array
    far: Array | None = None


def column_moments(
    samples: Samples, design: Design, weights: Array | None, intercept: bool
) -> Moments:
    """None stands for equal weights. A column that only rounding varies has the variance 0."""
    blocks = len(design.sums)
    mass: NDArray[np.float64 | np.intp]
    if weights is None:
        sums, squares, mass = design.sums, design.squares, samples.sizes[:blocks, None]
    else:
        if samples.shared:  # the responses share one centre and scale
            weights = np.tile(weights.reshape(design.k, -1).sum(axis=0), design.k)
        weights = weights / weights.max()
        (sums, squares), mass = design.moments(weights), samples.by_task(weights)[:blocks, None]
    if not intercept:
        return Moments(None, squares / mass)
    means = sums / mass
    mean_squares = means * means
    variances = squares / mass - mean_squares
    is_doubtful = variances < DOUBTFUL * mean_squares
    if not np.count_nonzero(is_doubtful):
        return Moments(means, variances)
    doubtful = np.flatnonzero(is_doubtful.any(axis=0))
    weights = np.ones(design.length) if weights is None else weights
    variances[:, doubtful] = exact_variances(design, doubtful, weights)[:blocks]
    roundings = np.array([[_rounding(block)] for block in samples.blocks])
    variances[variances <= roundings**2 * mean_squares] = 0
    is_far = is_doubtful & (variances > 0)
    return Moments(means, variances, means * is_far if is_far.any() else None)


def moments_from(products: CrossProducts, n: int, intercept: bool) -> Moments | None:
    """The same without a pass over A. None if a mean dwarfs its spread."""
    means, variances = products.means[None, :n], products.variances[None, :n]
    mean_squares = means * means
    if ((variances > 0) & (variances < DOUBTFUL * mean_squares)).any():
        return None
    return Moments(means, variances) if intercept else Moments(None, variances + mean_squares)


def _rounding(block: MatrixLike) -> float:
    """The share of its size by which a computed entry may be off."""
    is_single = getattr(block, "dtype", None) == np.float32
    return 1.25 * float(np.finfo(np.float32).eps) if is_single else DEPENDENT


def recentred(samples: Samples, means: Array) -> tuple[Samples, Array]:
    """The samples with a copy of A less about these means, and what was subtracted.

    That is exact, as each entry is near its mean. Centring the products instead would lose as many
    digits as the mean has above the spread.
    """
    blocks, shifts = zip(*map(_shifted, samples.blocks, means), strict=True)
    if samples.shared:
        return samples._replace(A=blocks[0], matrix=matrix_of(blocks[0])), np.array(shifts)
    return samples._replace(A=list(blocks), matrix=stacked(list(blocks))), np.array(shifts)


def _shifted(block: MatrixLike, means: Array) -> tuple[MatrixLike, Array]:
    if hasattr(block, "tocsc"):
        copy = scipy.sparse.csc_array(block, dtype=float, copy=True)
        copy.sum_duplicates()
        sizes = np.diff(copy.indptr)
        means = means * (sizes == copy.shape[0])
        copy.data -= means.repeat(sizes)
        return copy, means
    # Bytes and genotypes have few digits to lose, and would grow eightfold.
    if is_compilable(block) or np.asarray(block).itemsize == 1:
        return block, np.zeros(len(means))
    kind = np.float32 if np.asarray(block).dtype == np.float32 else np.float64
    means = means.astype(kind)
    return np.subtract(np.asarray(block, kind), means, order="F"), means.astype(float)
