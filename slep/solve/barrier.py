"""The last resort on a working set: Newton's method with a logarithmic barrier.

Its steps do not depend on the units of the columns, and its QR factorisations resolve columns that
nearly coincide. The dual point comes from one more Newton step, which is applied to the loss's
derivative alone, so the rounding of x does not limit it. A step costs the cube of the set's size.
"""

import math
from typing import NamedTuple

import numpy as np

from slep._core.threads import one_blas_thread
from slep._core.types import Array, Indices
from slep._ext.certified.safeguards import longest_move, orthogonal_cosine
from slep.penalties import Penalty
from slep.penalties.terms import Norms, Terms
from slep.solve.columns import DEPENDENT, Columns, pivoted_qr
from slep.solve.long_products import LongProducts
from slep.solve.newton_system import CoupledRoot, LossRoot, NewtonSystem

# The limits on the steps: from a point that may already be the minimiser, and from any point.
FEW_STEPS, MOST_STEPS = 12, 250
# The barrier's weight μ falls by this factor whenever Newton's method has caught up with it.
FALL = 30
# The range of the final gap, relative to the objective. Above it, zeros cannot be identified.
LEAST_GAP, GREATEST_GAP = 1e-13, 1e-11
# The most entries that the penalty's part of a Newton system may have.
LARGEST = 2e7
# Each refinement gains about 16 - log10(condition number) digits of the dual point.
REFINEMENTS = 4
# Under x ≥ 0, the method gives up once terms cancel this many times more than at its start.
RUN_OFF = 1e3


class Found(NamedTuple):
    """A point and its prediction, a dual point θ, Âᵀθ, and what rounding can add to their gap.

    `conjugate` is at least that of the penalty and the ridge at -Âᵀθ. θ is the loss's slope after
    a `move` of the prediction, to first order.
    """

    x: Array
    prediction: Array
    dual: Array
    move: Array
    gradient: Array
    conjugate: float
    rounding: float
    steps: int


class LastResort:
    """Called with the live features, the flat x on them, lam, the gap there and the tolerance."""

    def __init__(self, columns: Columns, penalty: Penalty, ridge: float, nonnegative: bool) -> None:
        self.columns, self.penalty = columns, penalty
        self.ridge, self.nonnegative = ridge, nonnegative

    def __call__(
        self, features: Indices, x: Array, lam: float, gap: float, tol: float
    ) -> Found | None:
        n, k = self.columns.design.n, self.columns.design.k
        terms = self.penalty.terms(features, n, k) if lam else Norms.of_entries(np.zeros(len(x)))
        if terms is None or terms.height * len(x) > LARGEST:
            return None
        barrier = _Barrier(self, features, terms, lam)
        with np.errstate(all="ignore"), one_blas_thread():
            try:
                return barrier.solve(x, gap, min(max(tol / 100, LEAST_GAP), GREATEST_GAP))
            except (FloatingPointError, np.linalg.LinAlgError):
                return None


class _Barrier:
    """F(Â·x) + ½·ridge·‖x‖² + the smoothed lam·Ω(x) - μ·Σ log x, the last only if `nonnegative`.

    F is smoothed too, if its curvature jumps.
    """

    def __init__(self, owner: LastResort, features: Indices, terms: Terms, lam: float) -> None:
        self.loss, self.terms, self.lam = owner.columns.loss, terms, lam
        self.ridge, self.nonnegative = owner.ridge, owner.nonnegative
        self.tasks = list(owner.columns.by_task(features))
        self.products = [LongProducts(task) for task in self.tasks]
        self.sizes = np.column_stack([task.sizes for task in self.tasks]).ravel()
        self.given_sizes = np.column_stack([task.given_sizes for task in self.tasks]).ravel()
        self.loss_root: LossRoot | None = None
        self.drift = np.zeros(len(self.sizes))
        if not self.loss.quadratic:
            self._settle_rank()

    def _settle_rank(self) -> None:
        """A curvature may span decades, so columns with large means would look dependent.

        Those that are independent under the plain weights are judged by their centred sizes.
        """
        root = LossRoot(self.tasks, self.loss.sample_weights, self.loss.has_intercept, 0)
        independent = pivoted_qr(root.rows, self.given_sizes)[2]
        self.given_sizes[independent] = self.sizes[independent]

    def solve(self, x: Array, gap: float, share: float) -> Found:
        """Solve from a point with this gap, until the gap is this share of the objective."""
        count = 2 * self.terms.count + self.nonnegative * len(x) + self.loss.barrier_terms()
        self.share, self.steps, self.mu = share / max(count, 1), 0, 0.0
        self.x, self.prediction = x.copy(), self._predict(x)
        self._expand()
        self.most_cancellation = RUN_OFF * (1 + self._cancellation())
        # Often the point is already optimal, and only the dual point was too poor to prove it.
        if not (count and self._follow(self.share * self._objective(), FEW_STEPS)):
            self.x, self.prediction = x.copy(), self._predict(x)
            self._follow(gap / count if count else 0.0, MOST_STEPS)
        return self._finish()

    def _follow(self, mu: float, steps: int) -> bool:
        """Whether so many steps lead from this μ to the last."""
        self.mu = mu
        if self.nonnegative:
            negative_gradient = np.abs(self._correlate(self._expand())) + self.lam
            self.x += mu / (negative_gradient + math.sqrt(mu) * self.sizes + 1e-100)
            self.prediction = self._predict(self.x)
        return not all(self._step() for _ in range(steps))

    def _cancellation(self) -> float:
        """The length of the prediction's terms, beside that of the prediction and the residual."""
        squares = float(self.prediction**2 @ self.loss.sample_weights) + self.loss_value
        return float(self.sizes @ np.abs(self.x)) / math.sqrt(squares + 1e-300)

    def _objective(self) -> float:
        ridge = self.ridge / 2 * float(self.x @ self.x)
        return self.loss_value + self.lam * self.terms.value(self.x) + ridge

    def _step(self) -> bool:
        """False at the minimiser for μ = share·objective, or if rounding allows no more descent."""
        gradient, system = self._gradient(), self._system()
        least, self.steps = self.share * self._objective(), self.steps + 1
        step = system.step(gradient).x
        if not math.isfinite(decrement := -float(gradient @ step)):
            raise FloatingPointError
        if self.mu <= 2 * least:
            return decrement > 0.01 * max(self.mu, least) and self._search(step)
        if decrement > self.mu:
            return self._search(step)
        # Follow the tangent of the minimisers, on which the vanishing terms fall as μ does.
        fall = self.mu - max(self.mu / FALL, least)
        if self.loss.barrier_terms():
            self.drift = self.drift + self._loss_drift()
        self.mu -= fall
        self._search(system.step(gradient - fall * self.drift).x)
        return True

    def _loss_drift(self) -> Array:
        """The derivative in μ of the smoothed loss's gradient, by a difference."""
        nearby = self.loss.expand(self.prediction, 0.999 * self.mu)[1].copy()
        return self._correlate(self._expand() - nearby) / (0.001 * self.mu)

    def _predict(self, x: Array) -> Array:
        parts = zip(self.products, x.reshape(-1, len(self.tasks)).T, strict=True)
        return np.concatenate([products.predict(own) for products, own in parts])

    def _correlate(self, dual: Array) -> Array:
        parts = zip(self.products, self.tasks, strict=True)
        return np.column_stack([own.correlate(dual[task.entries]) for own, task in parts]).ravel()

    def _expand(self) -> Array:
        self.loss_value, slope, self.curvature = self.loss.expand(self.prediction, self.mu)
        return slope

    def _gradient(self) -> Array:
        return self._correlate(self._expand()) + self._penalty_gradient(self.x)

    def _penalty_gradient(self, x: Array) -> Array:
        gradient = self.terms.gradient(x, self.lam, self.mu) + self.ridge * x
        return gradient - self.mu / x if self.nonnegative else gradient

    def _system(self) -> NewtonSystem:
        """The Newton system at the point that was last expanded."""
        if self.loss.hessian_size:
            self.loss_root = CoupledRoot(self.tasks, self.curvature, self.loss, self.ridge)
        elif self.loss_root is None or not self.loss.quadratic:
            self.loss_root = LossRoot(
                self.tasks, self.curvature, self.loss.has_intercept, self.ridge
            )
        self.drift, self.root = self.terms.expand(self.x, self.lam, self.mu)
        if self.nonnegative:
            self.root = np.vstack([self.root, np.diag(math.sqrt(self.mu) / self.x)])
            self.drift = self.drift - 1 / self.x
        sizes = np.hypot(self.given_sizes, math.sqrt(self.ridge))
        return NewtonSystem(self.root, self.loss_root.rows, sizes)

    def _search(self, step: Array) -> bool:
        """Move to where the slope along the step is small. Values are too coarse to compare."""
        change, high = self._predict(step), 1.0
        if self.nonnegative:
            high = min(high, 0.99 / max((-step / self.x).max(), 1e-300))
        if not self.loss.quadratic:
            high = min(high, longest_move(np.abs(self.prediction).max()) / np.abs(change).max())

        def slope(share: float) -> float:
            loss = self.loss.expand(self.prediction + share * change, self.mu)[1] @ change
            return float(loss + self._penalty_gradient(self.x + share * step) @ step)

        enough, low, share = -0.2 * slope(0), 0.0, high
        if not enough > 0:
            return False
        for attempt in range(60):
            found = slope(share)
            if found <= enough and (attempt == 0 or found >= -enough):
                break
            low, high = (share, high) if found < 0 else (low, share)
            share = (low + high) / 2 if low or attempt < 3 else high / 8
        self.x += share * step
        self.prediction += share * change
        if self.nonnegative and self._cancellation() > self.most_cancellation:
            raise FloatingPointError  # the barrier pushes x along a direction that costs nothing
        return True

    def _finish(self) -> Found:
        """Take Newton's steps in the dual, until Âᵀθ balances the penalty's gradient."""
        dual, balance = self._expand().copy(), self._penalty_gradient(self.x)
        system, weights = self._system(), self.loss.sample_weights
        assert self.loss_root is not None
        length = math.sqrt(dual[weights > 0] ** 2 @ (1 / weights[weights > 0]))
        x, moved = self.x.copy(), np.zeros(len(self.root))
        dual, image = self.loss_root.balanced(dual), np.zeros(len(self.loss_root.rows))
        for _ in range(REFINEMENTS):
            step = system.step(self._correlate(dual) + balance)
            dual += self.loss_root.dual_change(step.loss)
            balance += step.penalty @ self.root + self.ridge * step.x
            x, moved, image = x + step.x, moved + step.penalty, image + step.loss
        left, sizes = self._correlate(dual) + balance, self.given_sizes.copy()
        sizes[system.independent] = self.sizes[system.independent]
        sizes *= length
        terms = np.abs(balance).max() * self.root.any(axis=0) + self.ridge * np.abs(x)
        rounding = orthogonal_cosine(len(dual)) * sizes + DEPENDENT * terms
        # Within Dikin's ellipsoid, the gradient of a barrier stays a dual point.
        is_feasible = (np.abs(left) <= rounding).all() and moved @ moved <= self.mu
        conjugate = self.ridge / 2 * float(x @ x) if is_feasible else math.inf
        rounding = max(own.rounding for own in self.products) * length
        rounding = rounding * float(self.sizes @ np.abs(x)) + abs(float(left @ x))
        point = self._rounded(system, (self.loss_root.rows**2).sum(axis=0))
        return Found(
            point,
            self._predict(point),
            dual,
            self.loss_root.move(image),
            -balance,
            conjugate,
            rounding,
            self.steps,
        )

    def _rounded(self, system: NewtonSystem, curvatures: Array) -> Array:
        """The prediction has followed the steps more closely than x could. Zeros become exact."""
        ideal, self.prediction = self._expand().copy(), self._predict(self.x)
        x = system.nearest_point(self.x, self._correlate(self._expand() - ideal))
        x = self.terms.snapped(x, self.lam, self.mu, curvatures)
        if self.nonnegative:
            x = np.where(curvatures * self.x**2 <= self.mu, 0, np.maximum(x, 0))
        # The factorisation leaves rounding errors on columns of zeros.
        return np.where((self.sizes == 0) & (np.abs(x) <= DEPENDENT * np.abs(x).max()), 0, x)
