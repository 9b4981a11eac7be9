"""Trees of responses from hierarchical clustering, with balanced weights (Kim and Xing, 2012)."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from slep._core.types import Array, ArrayLike, MatrixLike
from slep._ext.core.arguments import choice, finite_array, nonnegative
from slep.genetics.columns import read_traits
from slep.genetics.graphs import shared_responses, trait_correlations
from slep.penalties import ResponseTree

Linkage: TypeAlias = Literal["average", "single", "complete"]
METHODS = get_args(Linkage)


def response_tree(Y: ArrayLike, method: Linkage = "average", cut: float = 1.0) -> ResponseTree:
    """Cluster the responses, and build the penalty of the tree-guided group lasso from that.

    The distance between two responses is 1 minus their correlation. `linkage_tree` describes the
    weights.

    Args:
        Y: A matrix with one column per response, and NaN for missing values.
        method: The linkage of the clustering: "average" (the default), "single" or "complete".
        cut: As in `linkage_tree` (default 1).

    Returns:
        A `slep.penalties.ResponseTree`.
    """
    choice(method, "method", METHODS)
    distances = squareform(1 - trait_correlations(read_traits(Y, "Y")), checks=False)
    if len(distances) == 0:
        return ResponseTree([[0]])
    distances[distances < 1e-14] = 0  # or rounding would set the heights among equal responses
    return linkage_tree(hierarchy.linkage(distances, method), cut)


def linkage_tree(linkage: ArrayLike, cut: float = 1.0) -> ResponseTree:
    """Build the penalty of the tree-guided group lasso from a hierarchical clustering.

    The weights are those of Kim and Xing (2012), which sum to 1 on the way from each response to
    the root. Let h be the height of a cluster divided by that of the root. A cluster starts with
    the weight 1 - h, and a single response with 1. That is then multiplied by the h of every
    cluster above it.

    Args:
        linkage: A clustering of the responses, as `scipy.cluster.hierarchy.linkage` returns it.
        cut: Clusters whose h is above this are dissolved, by setting h to 1 (default 1, none).

    Returns:
        A `slep.penalties.ResponseTree`.
    """
    merges = _checked(linkage)
    size, top = len(merges) + 1, merges[:, 2].max()
    heights = merges[:, 2] / top if top > 0 else merges[:, 2]
    return balanced_tree(
        merges[:, :2], np.where(heights > nonnegative(cut, "cut"), 1, heights), size
    )


def balanced_tree(children: ArrayLike, heights: Array, size: int) -> ResponseTree:
    """Merge i joins the nodes children[i] into the node size + i, at a height in [0, 1]."""
    groups = [[response] for response in range(size)]
    pairs = np.asarray(children, np.intp).tolist()
    for left, right in pairs:
        groups.append(groups[left] + groups[right])
    above = np.ones(len(groups))
    for i in reversed(range(len(pairs))):
        above[pairs[i]] = above[size + i] * heights[i]
    weights = above * np.append(np.ones(size), 1 - heights)
    kept = np.flatnonzero(weights)
    return ResponseTree([groups[node] for node in kept], weights[kept])


def _checked(linkage: ArrayLike) -> Array:
    merges = finite_array(linkage, "linkage")
    try:
        hierarchy.is_valid_linkage(merges, throw=True, name="linkage")
        if not np.array_equal(np.sort(merges[:, :2], axis=None), np.arange(2 * len(merges))):
            raise ValueError("every response and cluster but the last must be merged once")
        if merges[:, 2].min() < 0:
            raise ValueError("no height may be negative")
    except ValueError as error:
        raise ValueError(
            f"linkage is not as scipy.cluster.hierarchy.linkage returns it: {error}"
        ) from None
    return merges


@dataclass(frozen=True)
class TreeGuided:
    """A recipe for the tree-guided group lasso (Kim and Xing, 2012), with a tree from the data.

    Calling it, as in `TreeGuided()(A, y)`, returns `response_tree(y)`. Or give the recipe itself as
    the penalty of `slep.cross_validate` or `slep.stability_selection`, and each resample builds its
    own tree. With `mixed_path` it gives TgSLMM.

    Args:
        method, cut: As in `response_tree`.
    """

    method: Linkage = "average"
    cut: float = 1.0

    def __call__(self, A: MatrixLike, y: ArrayLike) -> ResponseTree:
        return response_tree(shared_responses(A, y, "TreeGuided"), self.method, self.cut)
