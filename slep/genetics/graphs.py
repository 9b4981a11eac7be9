"""Signed graphs from correlations, for the graph-guided and two-graph lassos."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from slep._core.samples import is_task_list
from slep._core.types import Array, ArrayLike, MatrixLike
from slep._ext import tuning
from slep._ext.core.arguments import choice, count, fraction, nonnegative
from slep.genetics.columns import as_columns, read_traits, reciprocal, unit_columns
from slep.genetics.genotypes import Genotypes
from slep.penalties import GraphFused

POWERS = {"unit": 0, "absolute": 1, "squared": 2}
# More edges than this come from a threshold that is too low, and would fill the memory.
MOST_EDGES = 20_000_000


def trait_correlations(Y: Array) -> Array:
    """The correlation of each pair of columns, over the samples that have both, or else 0."""
    seen = ~np.isnan(Y)
    first = Y[seen.argmax(axis=0), np.arange(Y.shape[1])]
    values, mask = np.where(seen, Y - first, 0), seen.astype(np.float64)
    values *= reciprocal(np.abs(values).max(axis=0))
    sums, shares = values.T @ mask, reciprocal(mask.T @ mask)
    squares = (values**2).T @ mask
    variances = squares - sums**2 * shares
    scales = reciprocal(np.sqrt(np.where(variances > 1e-12 * squares, variances, 0)))
    return np.clip((values.T @ values - sums * sums.T * shares) * scales * scales.T, -1, 1)


def correlation_graph(
    X: MatrixLike,
    threshold: float = 0.5,
    *,
    n_edges: int | None = None,
    weights: str = "absolute",
    window: int | None = None,
) -> Array:
    """Build a graph that joins correlated columns, for `slep.penalties.GraphFused`.

    Args:
        X: Traits, with NaN for missing values, or markers; one row per sample. A constant column
            gets no edge.
        threshold: Two columns are joined if the absolute value of their correlation is above this
            (default 0.5).
        n_edges: Ignore the threshold, and join this many of the most strongly correlated pairs.
        weights: The size of an edge's weight: the "absolute" correlation (the default), the
            "squared" correlation, or "unit" for 1. The weight has the sign of the correlation.
        window: Join only columns whose indices differ by at most this (default no limit). Without
            it, the time grows with the square of the number of columns.

    Returns:
        An array with one row (a, b, weight) per edge, where a < b are indices of columns.
    """
    power, least = POWERS[choice(weights, "weights", POWERS)], fraction(threshold, "threshold")
    if n_edges is not None:
        least, n_edges = 0, count(n_edges, "n_edges")
    reach = np.inf if window is None else count(window, "window", 1)
    found, size = [np.empty((0, 3))], 0
    for first, second, block in _correlation_blocks(X, reach):
        a, b = np.nonzero(np.abs(block) > least)
        edges = np.column_stack([a + first, b + second, block[a, b]])
        found.append(edges[(edges[:, 0] < edges[:, 1]) & (edges[:, 1] - edges[:, 0] <= reach)])
        size += len(found[-1])
        if n_edges is not None and size > n_edges:
            edges = np.vstack(found)
            found = [edges[np.argsort(-np.abs(edges[:, 2]), kind="stable")[:n_edges]]]
            size, least = n_edges, np.abs(found[0][:, 2]).min(initial=1)
        if size > MOST_EDGES:
            raise ValueError(
                f"the graph has over {MOST_EDGES} edges; raise threshold, or give a window"
            )
    edges = np.vstack(found)
    edges[:, 2] = np.sign(edges[:, 2]) * np.abs(edges[:, 2]) ** power
    return edges[np.lexsort((edges[:, 1], edges[:, 0]))]


def _correlation_blocks(X: MatrixLike, reach: float) -> Iterator[tuple[int, int, Array]]:
    """Blocks on and above the diagonal, each with the indices of its first row and column."""
    if not (isinstance(X, Genotypes) or scipy.sparse.issparse(X)):
        is_bytes = isinstance(X, np.ndarray) and X.dtype in (np.int8, np.uint8)
        X = X if is_bytes else read_traits(X, "X")
        if np.isnan(X).any():
            yield 0, 0, trait_correlations(X)
            return
    X = as_columns(X, "X")
    n, widest = X.shape[1], tuning.CORRELATED_MARKERS
    width = widest if reach > widest else widest // 4
    for first in range(0, n, width):
        left, end = np.arange(first, min(first + width, n)), int(min(first + width + reach, n))
        units = unit_columns(X, left)
        yield first, first, np.clip(units.T @ units, -1, 1)
        for second in range(first + width, end, width):
            right = unit_columns(X, np.arange(second, min(second + width, end)))
            yield first, second, np.clip(units.T @ right, -1, 1)


def shared_responses(A: MatrixLike, y: ArrayLike, model: str) -> ArrayLike:
    if is_task_list(A):
        raise ValueError(
            f"A is a list of tasks, but {model} needs responses that are measured on the same "
            "samples; give one A and a matrix y"
        )
    return y


@dataclass(frozen=True)
class GraphGuided:
    """A recipe for the graph-guided fused lasso (Kim and Xing, 2009), with graphs from the data.

    Calling it, as in `GraphGuided()(A, y)`, returns a `GraphFused` whose edges come from
    `correlation_graph`. Or give the recipe itself as the penalty of `slep.cross_validate` or
    `slep.stability_selection`, and each resample builds its own graphs.

    Args:
        fusion: The weight of the graph of responses, as a multiple of lam (default 1).
        feature_fusion: The weight of the graph of features (default 0, no such graph). Above 0 it
            gives the two-graph lasso (Chen et al., 2012).
        threshold: The absolute correlation above which two responses are joined (default 0.5).
        feature_threshold: The same for two features (default 0.5).
        weights: "absolute" (the default), "squared" or "unit", as in `correlation_graph`.
        window: Join only features whose indices differ by at most this (default no limit).
    """

    fusion: float = 1.0
    feature_fusion: float = 0.0
    threshold: float = 0.5
    feature_threshold: float = 0.5
    weights: str = "absolute"
    window: int | None = None

    @property
    def ties_features(self) -> bool:
        """Whether there is a graph of features, so that they should not be standardised."""
        return nonnegative(self.feature_fusion, "feature_fusion") > 0

    def __call__(self, A: MatrixLike, y: ArrayLike) -> GraphFused:
        y = shared_responses(A, y, "GraphGuided")
        responses, features = correlation_graph(y, self.threshold, weights=self.weights), None
        if self.ties_features:
            features = correlation_graph(
                A, self.feature_threshold, weights=self.weights, window=self.window
            )
        return GraphFused(responses, features, self.fusion, self.feature_fusion)
