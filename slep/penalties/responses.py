"""Penalties that link responses or features along a tree or a graph."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.labels import is_numbering
from slep._core.sparse import is_sparse
from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import finite_array, indices, nonnegative
from slep._ext.penalties import signed_graphs, tree
from slep.penalties.base import Kernel, Penalty, Weights, group_weights
from slep.penalties.column_map import ColumnMap
from slep.penalties.derived import on_penalised
from slep.penalties.index_sets import LARGEST_INDEX, Groups, IndexSets
from slep.penalties.terms import Norms

# A field has one type for what is given, any array or None, and what is kept, an edges x 3 array.
Edges: TypeAlias = Any
# The relative difference that rounding may cause between the two entries of an edge.
ASYMMETRY = 1e-6


@dataclass(frozen=True, eq=False)
class ResponseTree(Penalty):
    """The tree-guided group lasso, under which related responses select the same features.

        Ω(x) = Σ_j Σ_g weights[g]·‖x[j, g]‖

    Here j runs over the features, and g over groups of responses (columns of y) that form a tree.
    `slep.genetics.response_tree` builds this penalty by clustering the responses.

    Args:
        groups: Lists of response indices, counted from 0. Any two must be disjoint, or one must
            contain the other. Every response must be in a group.
        weights: One finite weight per group (default 1).

    References:
        Kim and Xing (2012). Tree-guided group lasso for multi-response regression with structured
            sparsity, with an application to eQTL mapping. Annals of Applied Statistics 6.
    """

    groups: Groups
    weights: Weights = None

    by_rows = True
    clipping = "before"

    def __post_init__(self) -> None:
        groups = IndexSets(self.groups)
        if groups.by_name is not None and not is_numbering(groups.by_name.labels):
            raise ValueError(
                "groups refers to responses by name, but ResponseTree takes only their indices; "
                "give a plain list or array"
            )
        weights = group_weights(self.weights, groups.labels, len(groups))
        if weights is not None and np.isinf(weights).any():
            raise ValueError(
                "weights holds Inf, which would leave responses without any feature; leave them "
                "out of y instead"
            )
        self._set(groups=groups, weights=weights)

    def kernel(self, n: int, k: int) -> Kernel:
        return tree.RowTrees(self.groups.nesting(k, self._group_weights(), "response"), n)

    def terms(self, live: Indices, n: int, k: int) -> Norms:
        row = Norms.of_sets(k, self.groups.members, self.groups.starts, self._group_weights())
        return row.restricted(np.arange(k)).in_each_row(len(live))

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        columns.refuse_categoricals("ResponseTree")
        return on_penalised(self, columns)

    def _group_weights(self) -> Array:
        return np.ones(len(self.groups)) if self.weights is None else np.asarray(self.weights)

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        self.groups.check_cover(kernel.k, "response")
        return super().unpenalised(kernel)


@dataclass(frozen=True, eq=False)
class GraphFused(Penalty):
    """The graph-guided fused lasso, which pulls together the coefficients that an edge joins.

        Ω(x) = ‖x‖₁ + fusion·Σ_{(a, b, w) in responses} |w|·‖x[:, a] - sign(w)·x[:, b]‖₁
                    + feature_fusion·Σ_{(a, b, w) in features} |w|·‖x[a] - sign(w)·x[b]‖₁

    Fused coefficients are exactly equal, or exactly opposite if the weight w of their edge is
    negative. With both graphs this is the two-graph lasso. `slep.genetics.correlation_graph` builds
    edges from data, and `grid_graph` from the mask of an image.

    Args:
        responses: The edges between responses (default none). Give one row (a, b, w) per edge, with
            indices from 0, or (a, b) for the weight 1. Or give a SciPy sparse adjacency matrix that
            is symmetric or triangular; each edge then counts once, and the diagonal is ignored.
        features: The edges between features, in the same form (default none).
        fusion: The weight of the sum over responses, at least 0 (default 1). In the papers'
            notation it is gamma / lambda.
        feature_fusion: The weight of the sum over features (default the same as fusion).

    References:
        Kim and Xing (2009). Statistical estimation of correlated genome associations to a
            quantitative trait network. PLoS Genetics 5.
        Chen et al. (2012). A two-graph guided multi-task lasso approach for eQTL mapping. AISTATS.
    """

    responses: Edges = None
    features: Edges = None
    fusion: float = 1.0
    feature_fusion: float | None = None

    # The numbers of responses and of features, where an adjacency matrix has told them.
    _sizes = None, None

    def __post_init__(self) -> None:
        second = self.fusion if self.feature_fusion is None else self.feature_fusion
        graphs = self.responses, self.features
        self._set(
            _sizes=tuple(graph.shape[0] if _is_adjacency(graph) else None for graph in graphs),
            responses=_read_edges(self.responses, "responses"),
            features=_read_edges(self.features, "features"),
            fusion=nonnegative(self.fusion, "fusion"),
            feature_fusion=nonnegative(second, "feature_fusion"),
        )

    @property
    def by_rows(self) -> bool:
        return not (self.feature_fusion and self.features[:, 2].any())

    @property
    def ties_features(self) -> bool:
        return not self.by_rows

    @property
    def clipping(self) -> Literal["after"] | None:
        return None if (self.responses < 0).any() or (self.features < 0).any() else "after"

    def kernel(self, n: int, k: int) -> Kernel:
        _check_size(self._sizes[0], k, "responses")
        _check_size(self._sizes[1], n, "features")
        columns = _graph(self.responses, self.fusion, k, "responses")
        rows = _graph(self.features, self.feature_fusion or 0, n, "features")
        if self.by_rows:
            return signed_graphs.SignedRows(columns, n)
        return signed_graphs.SignedGrid(columns, rows)

    def terms(self, live: Indices, n: int, k: int) -> Norms:
        row = Norms.of_entries(np.ones(k)) + Norms.of_edges(k, self.responses, self.fusion)
        column = Norms.of_edges(n, self.features, self.feature_fusion or 0).restricted(live)
        return row.restricted(np.arange(k)).in_each_row(len(live)) + column.in_each_column(k)

    def unpenalised(self, kernel: Kernel) -> None:
        return None

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        columns.refuse_categoricals("GraphFused")
        edges, inner = self._on_penalised(columns.is_penalised), copy(self)
        inner._set(features=edges, _sizes=(self._sizes[0], None))
        return on_penalised(inner, columns)

    def _on_penalised(self, is_penalised: NDArray[np.bool_]) -> Array:
        """The edges of the features, counted among the penalised columns alone.

        An adjacency matrix that has just as many rows is counted so already.
        """
        if self._sizes[1] == np.count_nonzero(is_penalised):
            return self.features
        _check_size(self._sizes[1], len(is_penalised), "features")
        _check_ends(self.features, len(is_penalised), "features")
        ends = self.features[:, :2].astype(np.intp)
        if len(free := ends[~is_penalised[ends]]):
            raise ValueError(
                f"features has an edge at column {free[0]}, but GraphFused can fuse neither an "
                "unpenalized column nor one of IDs; leave such edges out"
            )
        return np.column_stack([(np.cumsum(is_penalised) - 1)[ends], self.features[:, 2]])

    def ties(self, is_penalised: NDArray[np.bool_]) -> Indices:
        """Return the pairs of columns that are fused, given the mask of the penalised columns."""
        edges = self._on_penalised(is_penalised)
        return np.flatnonzero(is_penalised)[edges[edges[:, 2] != 0, :2].astype(np.intp)]

    def fuse(self, v: ArrayLike) -> Array:
        """Compute the proximal step of the two sums over edges, without ‖x‖₁, at a step of 1.

        This gives lambda_max in the papers' form, where the gammas do not grow with lambda. Give
        them as fusion and feature_fusion, and take the largest magnitude in `fuse(A.T @ y)` for a
        centred y.
        """
        # At a step below the rounding of v, the term ‖x‖₁ does nothing.
        step = 2.0**-60 * float(np.abs(finite_array(v, "v")).max(initial=0)) or 1.0
        second = self.feature_fusion or 0
        return replace(self, fusion=self.fusion / step, feature_fusion=second / step).prox(v, step)

    def __repr__(self) -> str:
        return (
            f"GraphFused(<{len(self.responses)} edges>, <{len(self.features)} edges>, "
            f"fusion={self.fusion:g}, feature_fusion={self.feature_fusion:g})"
        )


def _is_adjacency(graph: Edges) -> bool:
    return is_sparse(graph) and len(graph.shape) == 2 and graph.shape[0] == graph.shape[1]


def _edges_of(adjacency: Edges, name: str) -> Array:
    given = scipy.sparse.coo_array(adjacency)
    matrix = scipy.sparse.csr_array(
        (finite_array(given.data, name), (given.row, given.col)), given.shape
    )
    matrix.eliminate_zeros()
    upper, lower = scipy.sparse.triu(matrix, 1, "csr"), scipy.sparse.triu(matrix.T, 1, "csr")
    if upper.nnz and lower.nnz:
        first, second = (abs(upper - lower) > ASYMMETRY * abs(upper)).nonzero()
        if len(first):
            a, b = first[0], second[0]
            raise ValueError(
                f"{name}[{a}, {b}] is {matrix[a, b]:g} but {name}[{b}, {a}] is {matrix[b, a]:g}; "
                "an adjacency matrix M must be symmetric or triangular, as M.maximum(M.T) is"
            )
    edges = (upper if upper.nnz else lower).tocoo()
    return np.column_stack([edges.row, edges.col, edges.data]).astype(float)


def _read_edges(given: Edges, name: str) -> Array:
    if _is_adjacency(given):
        return _edges_of(given, name)
    edges = finite_array([] if given is None else given, name)
    if edges.size == 0:
        return np.empty((0, 3))
    if edges.ndim != 2 or edges.shape[1] not in (2, 3):
        raise ValueError(
            f"{name} has shape {edges.shape}; give one row per edge, as (a, b) or (a, b, weight), "
            "or an adjacency matrix as a square scipy.sparse.csr_array"
        )
    indices(edges[:, :2].ravel(), name, 0, LARGEST_INDEX)
    if len(loops := edges[edges[:, 0] == edges[:, 1], 0]):
        raise ValueError(f"{name} joins {loops[0]:.0f} to itself; an edge needs two different ends")
    return edges if edges.shape[1] == 3 else np.column_stack([edges, np.ones(len(edges))])


def _check_size(rows: int | None, size: int, name: str) -> None:
    if rows not in (None, size):
        raise ValueError(
            f"{name} is a {rows} x {rows} adjacency matrix but there are {size} {name}; it needs "
            "one row for each"
        )


def _check_ends(edges: Array, size: int, name: str) -> None:
    if (last := edges[:, :2].max(initial=0)) >= size:
        raise ValueError(
            f"{name} holds the index {last:.0f} but there are {size} {name}, which are counted "
            f"from 0 to {size - 1}"
        )


def _graph(edges: Array, fusion: float, size: int, name: str) -> signed_graphs.Graph:
    _check_ends(edges, size, name)
    if (widest := fusion * float(np.abs(edges[:, 2]).max(initial=0))) > 1e100:
        raise ValueError(
            f"an edge of {name} has the weight {widest:g} once it is multiplied by the fusion; "
            "the limit is 1e100"
        )
    weights = fusion * edges[:, 2]
    first, second = edges[weights != 0, :2].T.astype(np.intp)
    return signed_graphs.Graph(size, first, second, weights[weights != 0])
