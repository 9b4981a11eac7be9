"""One pass over the markers, for the threshold of λ and for each marker's own p-value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from slep._core.limits import check_fits
from slep._core.types import Array, Indices
from slep._ext.core import arguments
from slep.genetics.columns import dense, lengths, reciprocal
from slep.genetics.genotypes import Genotypes
from slep.genetics.lambda_maxima import LambdaMaxima
from slep.genetics.null_traits import LinearNull
from slep.genetics.packing import column_blocks
from slep.genetics.permutations import permuted_slopes
from slep.penalties import Penalty
from slep.solve.progress import steps

MOST_PERMUTATIONS = 10_000
# Past this many multiplications, only the p-values below SMALL get the exact test.
EXACT_MULTIPLICATIONS, SMALL = 2e11, 0.01
MEDIAN_CHI_SQUARE = float(chdtri(1, 0.5))
# The markers whose exact variances calibrate those of the others.
_CALIBRATING = 500
# Blocks of markers are sized for at least this many numbers per marker.
_LEAST_ROWS = 512
# A variance below this share of the sum of squares is rounding error.
_ROUNDING = 1e-10
# The inflation that geneticists commonly accept.
_HARMLESS_INFLATION = 1.1


class Scan(NamedTuple):
    """The attributes are those of an Association."""

    threshold: float | None
    p_values: Array
    inflation: Array
    is_inflated: NDArray[np.bool_]


def threshold_rank(permutations: int, error_rate: float) -> tuple[int, int]:
    """The checked count B, and the greatest r with r/(B + 1) ≤ error_rate.

    Among B + 1 exchangeable values, that is the chance that the first is above all but r - 1.
    """
    if not 0 < (rate := arguments.scalar(error_rate, "error_rate")) < 1:
        raise ValueError(f"error_rate is {rate:g}; it must be above 0 and below 1")
    if (count := arguments.scalar(permutations, "permutations")) > MOST_PERMUTATIONS:
        raise ValueError(f"permutations is {count:,.15g}; the limit is {MOST_PERMUTATIONS:,}")
    count = arguments.count(permutations, "permutations")
    rank = min(int(rate * (count + 1) + 1e-9), count)
    if count and not rank:
        raise ValueError(
            f"permutations is {count}; an error rate of {rate:g} needs at least "
            f"{np.ceil(1 / rate - 1 - 1e-9):,.0f}"
        )
    return count, rank


@dataclass(frozen=True)
class Scanner:
    """The threshold is the lambda_max at `rank` among those of the permutations."""

    G: Genotypes
    standardize: bool
    permutations: int
    rank: int
    rng: np.random.Generator

    def scan(
        self, nulls: Sequence[LinearNull], penalty: Penalty, sample_weight: Array | None = None
    ) -> Scan:
        """`sample_weight`, samples x traits, is that by which the solver scales the markers."""
        (m, n), k, count = self.G.shape, sum(len(null.traits) for null in nulls), self.permutations
        kept = 4 * n * count * LambdaMaxima.width(penalty, k)
        what = f"the threshold of {count:,} permutations"
        check_fits(8 * m * count * k + kept, what, "use fewer permutations or traits")
        shares = np.ones(m) if sample_weight is None else sample_weight.sum(axis=1)
        sums = _Sums(nulls, (1 + count, k), shares)
        permuted_slopes(nulls, sums.slopes, self.rng)
        observed = LambdaMaxima(penalty, (1, n, k), 1)
        permuted = LambdaMaxima(penalty, (count, n, k), self.rank)
        gradients, variances, above = np.empty((n, k)), np.empty((n, k)), np.zeros((1 + count, k))
        medians = MEDIAN_CHI_SQUARE * sums.slope_variances()
        for index in steps(list(column_blocks(max(len(sums.factors), _LEAST_ROWS), n)), "scan"):
            block, variances[index], deviations = sums.of(self.G[:, index])
            gradients[index] = block[:, 0]
            if count:
                above += (block**2 > (medians * variances[index])[:, None]).sum(axis=0)
                scales = reciprocal(deviations) if self.standardize else np.sign(deviations)
                block *= scales[:, None]
                observed.add(index, block[:, :1])
                permuted.add(index, block[:, 1:])
        p_values = np.full((n, k), np.nan)
        is_exact = n * sum(null.exact_cost for null in nulls) <= EXACT_MULTIPLICATIONS
        for null in nulls:
            own = gradients[:, null.traits], variances[:, null.traits[0]]
            p_values[:, null.traits] = self._p_values(null, *own, is_exact)
        inflation = np.array([genomic_inflation(column) for column in p_values.T])
        is_inflated = (inflation > _HARMLESS_INFLATION) & (above[0] > above[1:]).all(axis=0)
        if not count:
            return Scan(None, p_values, inflation, np.zeros(k, bool))
        lambda_max = observed.result()
        threshold = permuted.result() / lambda_max if lambda_max else np.inf
        # A trait with few values ties with its permutations, and a tie is no evidence.
        threshold = 1.0 if 0 < 1 - threshold < 1e-6 else threshold
        return Scan(threshold, p_values, inflation, is_inflated)

    def _p_values(
        self, null: LinearNull, gradients: Array, variances: Array, is_exact: bool
    ) -> Array:
        """NaN for a marker that is constant, or that the covariates explain."""
        p_values, tested = np.full(gradients.shape, np.nan), np.flatnonzero(variances > 0)
        if len(tested) and not (null.exact_cost and is_exact):
            some = tested[:: len(tested) // _CALIBRATING + 1]
            ratios = null.variance_ratios(lambda: self._columns(null, some), variances[some])
            p_values[tested] = null.p_values(gradients[tested], variances[tested, None] * ratios)
            tested = np.flatnonzero((p_values < SMALL).any(axis=1))
        if null.exact_cost:
            blocks = column_blocks(max(len(self.G), _LEAST_ROWS), len(tested))
            for index in steps([tested[places] for places in blocks], "p-values"):
                p_values[index] = null.exact_p_values(self._columns(null, index))
        return p_values

    def _columns(self, null: LinearNull, index: Indices) -> Array:
        markers = dense(self.G, index)
        return markers if len(null.rows) == len(markers) else markers[null.rows]


class _Sums:
    """The vectors that the markers and their squares are multiplied with, one per row.

    The `factors` are the slopes, the samples' shares in a marker's scale, and each null's weighted
    basis. The `weights` of the squares are those shares again, and each null's weights.
    """

    def __init__(self, nulls: Sequence[LinearNull], shape: tuple[int, int], shares: Array) -> None:
        self.nulls, self.shape, m = nulls, shape, len(shares)
        widths = [shape[0] * shape[1], 1, *(null.basis.shape[1] for null in nulls)]
        self.cuts = np.cumsum(widths)[:-1]
        self.factors, self.weights = np.zeros((sum(widths), m)), np.zeros((1 + len(nulls), m))
        slopes, own, *bases = np.split(self.factors, self.cuts)
        self.slopes = np.moveaxis(slopes.reshape(*shape, m), 2, 0)
        own[0] = self.weights[0] = shares / shares.sum()
        for i, (null, basis) in enumerate(zip(nulls, bases, strict=True), 1):
            basis[:, null.rows], self.weights[i, null.rows] = null.weighted_basis.T, null.weights

    def slope_variances(self) -> Array:
        """For each trait without signal, the variance of a gradient per variance of its marker."""
        result = lengths(self.slopes[:, 0]) ** 2
        for null in self.nulls:
            result[null.traits] /= null.weights.sum()
        return result

    def of(self, G: Genotypes) -> tuple[Array, Array, Array]:
        """These markers' gradients, variances for each trait, and standard deviations."""
        products, squares = G.T @ self.factors.T, G.squared().T @ self.weights.T
        gradients, means, *parts = np.split(products, self.cuts, axis=1)
        variances = np.empty((len(means), self.shape[1]))
        for i, (null, part) in enumerate(zip(self.nulls, parts, strict=True), 1):
            variances[:, null.traits] = _less(squares[:, i], lengths(part.T) ** 2)[:, None]
        deviations = np.sqrt(_less(squares[:, :1], means**2))
        return gradients.reshape(-1, *self.shape), variances, deviations


def _less(total: Array, part: Array) -> Array:
    return np.where(total - part > _ROUNDING * total, total - part, 0)


def genomic_inflation(p_values: Array) -> float:
    """The median χ² of the tests over that of tests without signal (Devlin and Roeder, 1999)."""
    known = p_values[~np.isnan(p_values)]
    return float(chdtri(1, np.median(known))) / MEDIAN_CHI_SQUARE if len(known) else np.nan
