"""The latent group norm for the barrier method, where each part's norm is smoothed as in `terms`.

The smoothed gradient is u = x/s, where s_j is the sum of η over the groups of feature j, and η
minimises Σ_j ‖x_j‖²/s_j + Σ_g (c_g²·η_g - 2μ·log η_g). Then ‖u on g‖² = c_g² - 2μ/η_g.
"""

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.types import Array
from slep._ext.penalties.latent import Latent
from slep.penalties.terms import Smoothed, Terms

# Each gradient takes a few dense solves of this size.
MOST_GROUPS = 400
# The share of c_g² by which that last equation may fail, and the steps that may go into it.
ACCURACY, MOST_STEPS = 1e-14, 100


class LatentNorms(Terms):
    """The terms for a dense table of live features x groups, with k coefficients per feature."""

    def __init__(self, table: Array, weights: Array, k: int) -> None:
        self.is_held = table.any(axis=1).repeat(k)
        self.table, self.weights, self.k = table[table.any(axis=1)], weights, k
        self.multipliers = np.zeros(len(weights))
        rows = scipy.sparse.csr_array(table)
        self.kernel = Latent(rows, weights, np.zeros(len(table), bool), k)

    @property
    def count(self) -> int:
        return len(self.weights)

    @property
    def height(self) -> int:
        return len(self.table) * self.k

    def value(self, x: Array) -> float:
        return self.kernel.evaluate(x)

    def gradient(self, x: Array, lam: float, mu: float) -> Array:
        return self._spread(x[self.is_held] / self._sums(x, lam, mu))

    def expand(self, x: Array, lam: float, mu: float) -> Smoothed:
        """The Hessian is the inverse of diag(s) + Σ_g v_g·v_gᵀ/μ, for the parts v_g."""
        scale = 1 / np.sqrt(self._sums(x, lam, mu))
        parts = self._parts(x[self.is_held] * scale**3) / np.sqrt(mu)
        basis, values, _ = np.linalg.svd(parts, full_matrices=False)
        root = np.eye(len(scale)) - basis * (1 - 1 / np.hypot(1, values)) @ basis.T
        root = self._spread((root * scale).T).T
        return Smoothed(-(root @ x) @ root / mu, root)

    def snapped(self, x: Array, lam: float, mu: float, curvatures: Array) -> Array:
        parts = self._parts(x[self.is_held] / self._sums(x, lam, mu))
        lengths = np.linalg.norm(parts, axis=0) / self.multipliers
        room = 2 * mu / self.multipliers / (lam * self.weights + lengths)
        is_used = np.linalg.norm(curvatures[self.is_held, None] * parts, axis=0) > room
        return np.where(self._spread((self.table @ is_used == 0).repeat(self.k)), 0, x)

    def _spread(self, held: NDArray[np.floating | np.bool_]) -> Array:
        whole = np.zeros((len(self.is_held), *held.shape[1:]))
        whole[self.is_held] = held
        return whole

    def _parts(self, u: Array) -> Array:
        """The columns η_g·(u on g)."""
        return u[:, None] * self.table.repeat(self.k, axis=0) * self.multipliers

    def _sums(self, x: Array, lam: float, mu: float) -> Array:
        """s for each entry, by Newton's method from the last η or from the split at μ = 0."""
        squares = (x[self.is_held].reshape(-1, self.k) ** 2).sum(axis=1)
        if not self._settle(squares, lam * self.weights, mu, 8):
            lengths = self.kernel.part_lengths(np.arange(self.kernel.n), x)
            self.multipliers = lengths / (lam * self.weights)
            if not self._settle(squares, lam * self.weights, mu, MOST_STEPS):
                raise FloatingPointError
        return (self.table @ self.multipliers).repeat(self.k)

    def _settle(self, squares: Array, c: Array, mu: float, steps: int) -> bool:
        """Whether so many steps are enough. Each is relative to η, and so free of its scale."""
        table, eta = self.table, np.maximum(self.multipliers, 2 * mu / c**2)
        for _ in range(steps):
            # This is exact for a group that is alone, and descends for any.
            lengths = eta * np.sqrt(squares / (table @ eta) ** 2 @ table)
            eta = (mu + np.hypot(mu, c * lengths)) / c**2
            sums = table @ eta
            shares, ratios = table * eta / sums[:, None], squares / sums
            slope = c**2 * eta - ratios @ shares - 2 * mu
            if (np.abs(slope) <= ACCURACY * c**2 * eta).all():
                self.multipliers = eta
                return True
            hessian = 2 * (shares.T * ratios) @ shares
            hessian += np.diag(2 * mu + np.maximum(slope, 0) + 1e-15 * hessian.diagonal())
            unit = 1 / np.sqrt(hessian.diagonal())
            step = -unit * np.linalg.solve(hessian * unit * unit[:, None], unit * slope)
            step *= 0.99 / max(-step.min(), 0.99)
            for _ in range(30):
                moves = shares @ step
                bend = ratios @ (moves**2 / (1 + moves)) + 2 * mu * (step - np.log1p(step)).sum()
                if bend <= -0.9 * slope @ step:
                    break
                step /= 2
            eta = eta * (1 + step)
        return False
