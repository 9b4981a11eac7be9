"""The nodes of a Tree penalty in layers, with the bounds that screening needs of each."""

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices, MatrixLike
from slep.genetics.columns import dense
from slep.genetics.packing import column_blocks
from slep.penalties import Tree

# Larger groups get an upper bound on their spectral norm, from their children's.
LARGEST_EXACT = 256


class Hierarchy:
    """The nodes of a Tree. The number `size` stands for no node, above the top layer."""

    def __init__(self, penalty: Tree, n: int) -> None:
        groups = self.groups = penalty.groups
        self.size = len(groups)
        self.weights = penalty.finite_weights()
        nodes = np.repeat(np.arange(self.size), groups.sizes)
        # Each feature's groups from the least to the greatest; of equal ones the first is inside.
        order = np.lexsort((nodes, groups.sizes[nodes], groups.members))
        nodes, members = nodes[order], groups.members[order]
        same = members[1:] == members[:-1]
        self.parents = np.full(self.size + 1, self.size)
        self.parents[nodes[:-1][same]] = nodes[1:][same]
        self.owners, least = np.full(n, self.size), np.append(True, ~same)
        self.owners[members[least]] = nodes[least]
        self.layers = [np.flatnonzero((self.parents[:-1] == self.size) & (groups.sizes > 0))]
        while len(below := np.flatnonzero(np.isin(self.parents, self.layers[-1]))):
            self.layers.append(below)

    def own_sums(self, values: Array) -> Array:
        """For each node, the sum over its features that are in no child."""
        return np.bincount(self.owners, values, self.size + 1).astype(np.float64)

    def distances(self, row_squares: Array) -> Array:
        """The signed distance of each node's block from the sum of its descendants' dual balls."""
        squares = self.own_sums(row_squares)
        distances = np.where(np.bincount(self.owners, minlength=self.size + 1), 0, -np.inf)
        for nodes in reversed(self.layers):
            distances[nodes] = np.where(squares[nodes] > 0, squares[nodes] ** 0.5, distances[nodes])
            excess = distances[nodes] - self.weights[nodes]
            squares += np.bincount(self.parents[nodes], np.maximum(excess, 0) ** 2, self.size + 1)
            np.maximum.at(distances, self.parents[nodes], excess)
        return distances[:-1]

    def first_discard(self, discarded: NDArray[np.bool_]) -> Indices:
        """For each feature the first layer, from 1, with a discarded node around it; else 0."""
        first = np.zeros(self.size + 1, np.intp)
        for depth, nodes in enumerate(self.layers, 1):
            above = first[self.parents[nodes]]
            first[nodes] = np.where(above, above, depth * discarded[nodes])
        return first[self.owners]

    def spectral_norms(self, X: MatrixLike, centre: Array, scale: Array) -> Array:
        """An upper bound on the spectral norm of each group's columns of (X - centre)·scale."""
        sizes, squares = self.groups.sizes, np.zeros(self.size + 1)
        for size in np.unique(sizes[(sizes > 0) & (sizes <= LARGEST_EXACT)]):
            nodes = np.flatnonzero(sizes == size)
            members = self.groups.members[self.groups.starts[nodes, None] + np.arange(size)]
            squares[nodes] = _squared_norms(X, members, centre, scale)
        large = np.append(sizes > LARGEST_EXACT, False)
        own = np.flatnonzero(large[self.owners])
        np.add.at(squares, self.owners[own], _squared_norms(X, own[:, None], centre, scale))
        for nodes in reversed(self.layers):
            np.add.at(squares, self.parents[nodes], squares[nodes] * large[self.parents[nodes]])
        return np.sqrt(squares[:-1]) * (1 + 1e-12)


def _squared_norms(X: MatrixLike, members: Indices, centre: Array, scale: Array) -> Array:
    """The squared spectral norm of the columns that each row of `members` lists."""
    result, size = np.empty(len(members)), members.shape[1]
    for chosen in column_blocks(X.shape[0] * size, len(members)):
        index = members[chosen].ravel()
        columns = (dense(X, index, "A") - centre[index]) * scale[index]
        stack = columns.T.reshape(len(chosen), size, -1)
        result[chosen] = np.linalg.eigvalsh(stack @ stack.transpose(0, 2, 1))[:, -1]
    return result
