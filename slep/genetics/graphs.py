"""Signed graphs from correlations, for the graph-guided and two-graph lassos."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from slep._core.samples import is_task_list
from slep._core.types import Array, ArrayLike, MatrixLike
from slep._ext import tuning
from slep._ext.core.arguments import count, nonnegative
from slep.genetics.columns import as_columns, read_traits, reciprocal, unit_columns
from slep.genetics.genotypes import Genotypes
from slep.penalties import GraphFused

POWERS = {"unit": 0, "absolute": 1, "squared": 2}
# More edges than this come from a threshold that is too low, and would fill the memory.
MOST_EDGES = 20_000_000


def trait_correlations(Y: Array) -> Array:
    """Of each pair of columns, over the samples that have both; 0 where that is undefined."""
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
    """Join the columns that are correlated, for slep.penalties.GraphFused.

    Args:
        X: Samples x traits, with NaN for missing values, or samples x markers. A constant column
            gets no edge.
        threshold: An edge needs a correlation above this in size.
        n_edges: Take this many of the strongest pairs instead.
        weights: The size of an edge's weight: "unit" (graph-constrained), "absolute" for that of
            the correlation (graph-weighted), or "squared". Its sign is the correlation's.
        window: Join only columns at most this far apart. Without it, time grows with the square
            of their number.

    Returns:
        One row (a, b, weight) an edge, with a < b.
    """
    if not isinstance(weights, str) or weights not in POWERS:
        raise ValueError(f"weights is {weights!r:.60}; it must be one of {', '.join(POWERS)}")
    least = nonnegative(threshold, "threshold")
    if least > 1:
        raise ValueError(f"threshold is {least:g}; it must be from 0 to 1")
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
    edges[:, 2] = np.sign(edges[:, 2]) * np.abs(edges[:, 2]) ** POWERS[weights]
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
    """Builds a GraphFused from data: GraphGuided()(A, y).

    Give it as the penalty of cross_validate or stability_selection, and each resample builds its
    own graphs.

    Args:
        fusion: The weight of the graph of responses, as a multiple of lam.
        feature_fusion: That of the graph of features. Above 0 it gives the two-graph lasso.
        threshold, feature_threshold: The correlations above which there is an edge.
        weights: "unit", "absolute" or "squared", as in correlation_graph.
        window: The greatest distance, in columns, between two joined features.
    """

    fusion: float = 1.0
    feature_fusion: float = 0.0
    threshold: float = 0.5
    feature_threshold: float = 0.5
    weights: str = "absolute"
    window: int | None = None

    @property
    def ties_features(self) -> bool:
        """As for a Penalty: whether the features must keep one scale."""
        return nonnegative(self.feature_fusion, "feature_fusion") > 0

    def __call__(self, A: MatrixLike, y: ArrayLike) -> GraphFused:
        y = shared_responses(A, y, "GraphGuided")
        responses, features = correlation_graph(y, self.threshold, weights=self.weights), None
        if self.ties_features:
            features = correlation_graph(
                A, self.feature_threshold, weights=self.weights, window=self.window
            )
        return GraphFused(responses, features, self.fusion, self.feature_fusion)
