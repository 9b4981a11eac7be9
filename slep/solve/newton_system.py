"""Newton's equations on a working set, solved by QR so that the condition is not squared."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy.linalg.blas import dtrsv

from slep._core.types import Array
from slep._ext.certified.losses.loss import Loss
from slep.solve.columns import TaskColumns, pivoted_qr

# A Hessian counts as at least this share of its diagonal, so that rounding sends no step far along
# a direction that the loss ignores.
LEAST_SHARE = 1e-12
# The same, as a share of a column's length, for a constant that is added to all classes.
SHIFT_SHARE = 1e-8


class LossRoot:
    """The Hessian of the loss and the ridge is `rows` squared, for flat coefficients."""

    def __init__(
        self, tasks: list[TaskColumns], curvature: Array, has_intercept: bool, ridge: float
    ) -> None:
        self.tasks, self.curvature, self.has_intercept = tasks, curvature.copy(), has_intercept
        size, blocks, self.bases = len(tasks) * len(tasks[0].values), [], []
        for place, task in enumerate(tasks):
            own, values = curvature[task.entries], task.values
            if has_intercept:
                values = values - (values @ own / own.sum())[:, None]
            basis, triangle = scipy.linalg.qr(
                (values * np.sqrt(own)).T, mode="economic", overwrite_a=True, check_finite=False
            )
            self.bases.append(basis)
            blocks.append(np.zeros((len(triangle), size)))
            blocks[-1][:, place :: len(tasks)] = triangle
        if ridge:
            blocks.append(math.sqrt(ridge) * np.eye(size))
        self.rows = np.vstack(blocks)

    def dual_change(self, image: Array) -> Array:
        """How the loss's derivative moves in a step with rows·step = image."""
        return self.balanced(np.sqrt(self.curvature) * self._combined(image))

    def move(self, image: Array) -> Array:
        """How the prediction moves in that step."""
        return self._combined(image) * self._inverse_roots

    @cached_property
    def _inverse_roots(self) -> Array:
        return 1 / np.sqrt(np.where(self.curvature > 0, self.curvature, np.inf))

    def _combined(self, image: Array) -> Array:
        changes = []
        for basis in self.bases:
            changes.append(basis @ image[: basis.shape[1]])
            image = image[basis.shape[1] :]
        return np.concatenate(changes)

    def balanced(self, dual: Array) -> Array:
        """Correct the dual point in place, by a step of any intercepts, to sum to 0 per task."""
        if self.has_intercept:
            for task in self.tasks:
                own = self.curvature[task.entries]
                dual[task.entries] -= own * (dual[task.entries].sum() / own.sum())
        return dual


class CoupledRoot(LossRoot):
    """The root of a Hessian H that is not diagonal, where the loss was last expanded.

    The diagonal's orthonormal bases Q take up the columns' scales and dependence. What remains of
    H, as a small matrix QᵀD^-½·H·D^-½Q, is of ordinary size.
    """

    def __init__(
        self, tasks: list[TaskColumns], curvature: Array, loss: Loss, ridge: float
    ) -> None:
        super().__init__(tasks, curvature, loss.has_intercept, ridge)
        self.loss, pairs = loss, zip(tasks, self.bases, strict=True)
        moves = [(task.entries, q * self._inverse_roots[task.entries, None]) for task, q in pairs]
        blocks = []
        for entries, own in moves:
            changes = np.zeros((own.shape[1], len(curvature)))
            changes[:, entries] = own.T
            weighed = loss.weighed(changes)
            blocks.append([weighed[:, part] @ other for part, other in moves])
        shares, self.vectors = np.linalg.eigh(np.block(blocks))
        self.roots, size = np.sqrt(np.maximum(shares, LEAST_SHARE)), len(shares)
        self.rows[:size] = (self.vectors * self.roots).T @ self.rows[:size]
        if loss.couples_tasks:
            # The diagonal vanishes too on samples that are certain, so it cannot hold these back.
            shifts = np.kron(np.diag(tasks[0].sizes), np.ones(len(tasks)))
            self.rows = np.vstack([self.rows, SHIFT_SHARE * shifts])

    def move(self, image: Array) -> Array:
        return super().move(self.vectors @ (image[: len(self.roots)] / self.roots))

    def dual_change(self, image: Array) -> Array:
        return self.loss.weighed(self.move(image)[None])[0]

    def balanced(self, dual: Array) -> Array:
        """The loss's own slopes and products sum to 0."""
        return dual


class Step(NamedTuple):
    """A step of x, and its images under the roots of the penalty and of the loss."""

    x: Array
    penalty: Array
    loss: Array


class NewtonSystem:
    """Newton's equations for a Hessian that is the sum of the squares of two roots.

    Only the `independent` coefficients move. That is judged against their columns' `sizes`.
    """

    def __init__(self, penalty_root: Array, loss_root: Array, sizes: Array) -> None:
        self.split, self.lengths = len(penalty_root), np.sqrt(sizes**2 + (penalty_root**2).sum(0))
        self.basis, triangle, self.independent = pivoted_qr(
            np.vstack([penalty_root, loss_root]), self.lengths
        )
        self.triangle = np.asfortranarray(triangle * self.lengths[self.independent])

    def step(self, gradient: Array) -> Step:
        x, rotated = np.zeros(len(gradient)), self._rotated(gradient)
        if len(rotated):
            x[self.independent] = dtrsv(self.triangle, rotated)
        image = self.basis @ rotated
        return Step(x, image[: self.split], image[self.split :])

    def nearest_point(self, x: Array, gradient: Array) -> Array:
        """x after a step in which each entry makes up for the rounding of others (Babai, 1986)."""
        x, rotated = x.copy(), self._rotated(gradient)
        for place, entry in reversed(list(enumerate(self.independent))):
            moved = x[entry] + rotated[place] / self.triangle[place, place]
            rotated -= (moved - x[entry]) * self.triangle[:, place]
            x[entry] = moved
        return x

    def _rotated(self, gradient: Array) -> Array:
        negative_gradient = -gradient[self.independent]
        return (
            dtrsv(self.triangle, negative_gradient, trans=1)
            if len(negative_gradient)
            else negative_gradient
        )
