"""Hierarchical feature screening for STM (Zhang et al., 2018), safe from inexact solutions.

The certified solver does not need it: it proves its zeros by bounding the gradient at the solution
itself, which discards more. This is for other solvers, and for studying the rule.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from slep._core.features import matched, names_in
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core.arguments import finite_array, positive, switch
from slep._ext.designs.design import Design
from slep.genetics.columns import as_columns, dense, means_and_scales, reciprocal
from slep.genetics.genotypes import column_blocks
from slep.penalties import Tree
from slep.solve import Path
from slep.solve.samples import is_task_list, read_samples

# Larger groups get an upper bound on their spectral norm, from their children's.
LARGEST_EXACT = 256


@dataclass(frozen=True, eq=False)
class Ball:
    """It holds the dual optimum. The centre has one entry a sample, task after task."""

    centre: Array
    radius: float


class Hierarchy:
    """The nodes of a Tree. The number `size` stands for no node, above the top layer."""

    def __init__(self, penalty: Tree, n: int) -> None:
        groups = self.groups = penalty.groups
        self.size = len(groups)
        self.weights: Any = np.ones(self.size) if penalty.weights is None else penalty.weights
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

    def first_discard(self, discarded: Any) -> Indices:
        """For each feature the first layer, from 1, with a discarded node around it; else 0."""
        first = np.zeros(self.size + 1, np.intp)
        for depth, nodes in enumerate(self.layers, 1):
            above = first[self.parents[nodes]]
            first[nodes] = np.where(above, above, depth * discarded[nodes])
        return first[self.owners]

    def spectral_norms(self, X: Any, centre: Array, scale: Array) -> Array:
        """At least the spectral norm of each group's columns of (X - centre)·scale."""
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


def _squared_norms(X: Any, members: Indices, centre: Array, scale: Array) -> Array:
    """The squared spectral norm of the columns that each row of `members` lists."""
    result, size = np.empty(len(members)), members.shape[1]
    for chosen in column_blocks(X.shape[0] * size, len(members)):
        index = members[chosen].ravel()
        columns = (dense(X, index, "A") - centre[index]) * scale[index]
        stack = columns.T.reshape(len(chosen), size, -1)
        result[chosen] = np.linalg.eigvalsh(stack @ stack.transpose(0, 2, 1))[:, -1]
    return result


class HFS:
    """Proves that groups are 0 at a lam, from any coefficients at all: the nearer the more.

    Args:
        A, y, intercept, standardize: As for slep.path, with the squared loss.
        penalty: A Tree in which every feature lies under some positive weight.

    Attributes:
        lambda_max: The least lam at which every coefficient is 0.
    """

    def __init__(
        self,
        A: MatrixLike,
        y: Any,
        penalty: Tree,
        intercept: bool = True,
        *,
        standardize: bool = False,
    ) -> None:
        if not isinstance(penalty, Tree):
            raise ValueError(f"penalty is {penalty!r:.60}; it must be a slep.penalties.Tree")
        intercept, standardize = switch(intercept, "intercept"), switch(standardize, "standardize")
        samples = read_samples(A, y, None, None, False)
        design = self._design = Design(samples.matrix, samples.starts, samples.shared)
        blocks = list(A) if is_task_list(A) else [A]
        blocks, features = matched(blocks, ["A"] * len(blocks))
        placed: Any = penalty.for_features(names_in(features))
        penalty, self._kernel = placed, placed.kernel(design.n, design.k)
        if penalty.excluded(design.n) is not None:
            raise ValueError("penalty has an infinite weight; take those features out of A instead")
        if penalty.unpenalised(self._kernel) is not None:
            raise ValueError("penalty leaves a feature unpenalised; put each in a weighted group")
        tasks = [as_columns(X, "A") for X in blocks]
        moments = [means_and_scales(X, standardize, "A", centred=intercept) for X in tasks]
        centres, self._scales = np.stack(moments, axis=1)
        design.normalise(centres, self._scales)
        self._y, sizes = samples.y, np.diff(samples.starts)
        if intercept:
            self._y = self._y - np.repeat(samples.by_task(self._y) / sizes, sizes)
        self._tree = Hierarchy(penalty, design.n)
        self._norms = np.max(
            [*map(self._tree.spectral_norms, tasks, centres, self._scales)], axis=0
        )
        self._at_zero = design.adjoint(self._y)
        self.lambda_max: float = self._kernel.dual(self._at_zero)

    def ball(self, coef: ArrayLike, lam: float) -> Ball:
        """The least ball around the dual points that coef cannot rule out.

        The dual optimum is the feasible point nearest to y/lam. So it lies in the ball whose
        diameter joins y/lam to any feasible point, and in the half-space ⟨θ, A·coef⟩ ≤ Ω(coef).
        """
        B = self._coefficients(coef)
        lam = positive(lam, "lam")
        normal = self._design.forward(B)
        residual = self._y - normal
        feasible = residual / np.maximum(lam, self._kernel.dual(self._design.adjoint(residual)))
        if not B.any():
            B = self._kernel.proximal(self._at_zero, (1 - 1e-6) * self.lambda_max)
            B /= np.abs(B).max() or 1
            normal = self._design.forward(B)
        centre = (feasible + self._y / lam) / 2
        square, length = np.sum((centre - feasible) ** 2), normal @ normal
        shift = max(normal @ centre - self._kernel.evaluate(B), 0) / length if length else 0
        radius = np.sqrt(max(square - shift * (shift * length), 0) + 1e-12 * square)
        return Ball(centre - shift * normal, float(radius))

    def discards(self, ball: Ball) -> Indices:
        """For each feature, the layer in which it is proved 0, from 1 at the top; else 0."""
        Z = self._design.adjoint(ball.centre)
        reach = self._tree.distances(np.einsum("ij,ij->i", Z, Z)) + ball.radius * self._norms
        return self._tree.first_discard(reach < self._tree.weights * (1 - 1e-12))

    def survivors(self, coef: ArrayLike, lam: float) -> Indices:
        """The features that may be non-zero at lam."""
        return np.flatnonzero(self.discards(self.ball(coef, lam)) == 0)

    def rejection_ratios(self, fits: Path) -> Array:
        """Fits x layers: the features first discarded in a layer, over the rows that are 0.

        Each fit is screened from the one at the next larger lam, and the first from 0. The ratios
        of a fit without a zero row are NaN.
        """
        if not np.isclose(fits.lambda_max, self.lambda_max, rtol=1e-6, atol=0):
            raise ValueError(
                f"fits has lambda_max={fits.lambda_max:g} and this rule {self.lambda_max:g}; make "
                "both with the same A, y, penalty, intercept and standardize"
            )
        ratios = np.empty((len(fits), len(self._tree.layers)))
        before = np.zeros(fits.coef_shape)
        for i in np.argsort(-fits.lambdas, kind="stable").tolist():
            layers, fit = self.discards(self.ball(before, fits.lambdas[i])), fits[i]
            zeros = len(layers) - len(fit.support)
            ratios[i] = np.bincount(layers, minlength=ratios.shape[1] + 1)[1:] / (zeros or np.nan)
            before = fit.coef
        return ratios

    def _coefficients(self, coef: ArrayLike) -> Array:
        B, n, k = finite_array(coef, "coef"), self._design.n, self._design.k
        if B.shape[:1] != (n,) or B.size != n * k:
            raise ValueError(f"coef has shape {B.shape}; it needs {n} rows and {k} columns")
        return B.reshape(n, k) * reciprocal(self._scales).T
