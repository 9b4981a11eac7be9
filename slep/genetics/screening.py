"""Hierarchical feature screening for STM (Zhang et al., 2018), safe from inexact solutions.

The certified solver does not need it: it proves its zeros by bounding the gradient at the solution
itself, which discards more. This is for other solvers, and for studying the rule.
"""

from dataclasses import dataclass

import numpy as np

from slep._core.features import matched, names_in
from slep._core.samples import is_task_list
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core.arguments import finite_array, positive, switch
from slep._ext.designs.design import Design
from slep.genetics.columns import as_columns, means_and_scales, reciprocal
from slep.genetics.hierarchy import Hierarchy
from slep.losses import Squares
from slep.penalties import Tree
from slep.solve import Path
from slep.solve.samples import laid_out


@dataclass(frozen=True, eq=False)
class Ball:
    """A ball that is known to contain the solution of the dual problem; see `HFS.ball`.

    Attributes:
        centre: One entry per sample. Several tasks follow one another.
        radius: Its Euclidean radius.
    """

    centre: Array
    radius: float


class HFS:
    """Hierarchical feature screening (Zhang et al., 2018), which proves that groups are 0.

    It applies to least squares with a `Tree` penalty. Call `survivors` with a lam and any guess of
    the coefficients. The proof holds for every guess, and a better guess discards more features.

    `slep.path` has its own screening, and does not need this class. It is for other solvers, and
    for studying the rule.

    Args:
        A, y, intercept, standardize: As in `slep.fit`.
        penalty: A `slep.penalties.Tree` with finite weights, which penalises every feature.

    Attributes:
        lambda_max: The smallest lam at which every coefficient is 0.
    """

    def __init__(
        self,
        A: MatrixLike,
        y: ArrayLike,
        penalty: Tree,
        intercept: bool = True,
        *,
        standardize: bool = False,
    ) -> None:
        if not isinstance(penalty, Tree):
            raise ValueError(f"penalty is {penalty!r:.60}; it must be a slep.penalties.Tree")
        intercept, standardize = switch(intercept, "intercept"), switch(standardize, "standardize")
        samples = laid_out(A, y, None, None, Squares())
        design = self._design = Design(samples.matrix, samples.starts, samples.shared)
        blocks = list(A) if is_task_list(A) else [A]
        blocks, features = matched(blocks, ["A"] * len(blocks))
        penalty = penalty.for_features(names_in(features))
        self._kernel = penalty.kernel(design.n, design.k)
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
        """Return a `Ball` that contains the dual solution at lam, given a guess of coef.

        The dual solution is the feasible point nearest to y/lam. So it lies in the ball whose
        diameter joins y/lam to any feasible point, and in the half-space ⟨θ, A·coef⟩ ≤ Ω(coef). The
        result is the smallest ball around the intersection of the two.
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
        """Return for each feature the layer of the tree in which the ball proves it to be 0.

        The top layer is 1. A feature that is not discarded gets 0.
        """
        Z = self._design.adjoint(ball.centre)
        reach = self._tree.distances(np.einsum("ij,ij->i", Z, Z)) + ball.radius * self._norms
        return self._tree.first_discard(reach < self._tree.weights * (1 - 1e-12))

    def survivors(self, coef: ArrayLike, lam: float) -> Indices:
        """Return the indices of the features that may be non-zero at lam, given a guess of coef."""
        return np.flatnonzero(self.discards(self.ball(coef, lam)) == 0)

    def rejection_ratios(self, fits: Path) -> Array:
        """Measure what fraction of the zero features each layer discards, along a `Path`.

        Each fit is screened from the one at the next larger lam, and the first from 0.

        Returns:
            An array with one row per fit and one column per layer. The row of a fit that has no
            zero feature is NaN.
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
