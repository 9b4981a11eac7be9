"""The features whose gradient a proximal step needs; all others provably stay at 0.

A screening gives a set that is valid while the residual stays within `reach` of its `anchor`.
Validity never depends on the costs. A longer reach saves screenings, but keeps more idle features
alive: it is shortened once they have cost as much as screening again. The `horizon` is the reach as
a number of moves like the last. A `RefreshPolicy` says when to tighten the bound.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport Features, every_feature, feature, flagged
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.designs.packed cimport Price
from slep._ext.designs.sweep cimport LassoStep, Residual, Sweep
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.screening.gradient_bound cimport GradientBound
from slep._ext.screening.refresh cimport RefreshPolicy
from slep._ext.tuning cimport (
    DISTANCE_FORGIVEN, ENTRIES_FOR_FULL_BOUND, EXPECTED_PASSES, FEATURES_PER_REFRESH,
    LONGEST_HORIZON, LONGEST_PAUSE, PACKING_SHARE, REACH_FORGIVEN, SCREENED_PRODUCT_NS,
)

cnp.import_array()


@cython.final
cdef class LiveSet(Workspace):
    """For each residual r: if it `expires`, flag the `nonzero` features and `renew`; then take
    the `gradient` on `live`. What it learns about the design carries over from run to run.
    """

    def __init__(self, Design design not None):
        cdef Py_ssize_t n = design.n, k = design.k
        self.design = design
        self.reset(NULL)
        if design.matrix.opaque or design.product_cost < SCREENED_PRODUCT_NS:
            return
        capacity = 8 if design.matrix.entries >= ENTRIES_FOR_FULL_BOUND * n * k else 4
        self.bound = GradientBound(design, peaks=True, capacity=capacity, owns_box=False)
        self.policy = RefreshPolicy(self.bound)
        self.screening_cost = self.bound.cost + design.matrix.pack_overhead
        if design.layout.shared:
            self.screening_cost /= (1 + k) / 2.0  # as a product grows with k, and its cost does not
        self.nonzero = <unsigned char*> self.zeros(n // 8 + 1)
        self.flags = <unsigned char*> self.zeros(n // 8 + 1)
        self.index, self.other_index = self.integers(n + 8), self.integers(n + 8)
        self.anchor, self.previous = self.doubles(design.length), self.doubles(design.length)
        self.reach, self.moves = self.doubles(2 * k), self.doubles(2 * k)
        if Sweep.suits(design):
            self.sweep, self.whole_gradient = Sweep(design), self.doubles(n + 1)

    def remember(self, cnp.ndarray r not None, cnp.ndarray gradient not None):
        """Let the bound learn Âᵀr, as n x k. Both are contiguous doubles."""
        if self.bound is not None:
            self.bound.remember(doubles_of(r), doubles_of(gradient))

    def foresee(self, cnp.ndarray gradient not None):
        """Give the first gradient of a run that is about to begin. There must be a bound."""
        memcpy(self.whole_gradient, doubles_of(gradient), gradient.nbytes)
        self.foreseen = self.design.n

    cdef void reset(self, double* gradient) noexcept nogil:
        """Start a run, with every feature alive. It takes each `gradient` in these n x k entries.

        They serve for the whole gradient too, unless a sweep writes that while they are in use.
        """
        self.live_gradient = gradient
        if self.sweep is None:
            self.whole_gradient = gradient
        self.live = every_feature(self.design.n)
        self.level = 0
        if self.policy is not None:
            self.policy.clear_debts()
        self.hopeless = self.longest_move = INFINITY
        self.calls = self.resume = self.foreseen = 0
        self.pause = 1
        self.horizon = 1
        self.has_whole_gradient = self.is_promising = self.is_steady = False

    cdef bint expires(self, const double* r, double lam) noexcept nogil:
        """Whether the set must, or had better, be renewed for this residual and this lam."""
        cdef Py_ssize_t metric
        cdef bint drifted = False
        cdef double idle
        if self.bound is None:
            return False
        self.has_whole_gradient, self.is_steady = False, True
        for metric in range(self.bound.metrics):
            self.moves[metric] = self.bound.distance(r, self.previous, metric) if self.calls else 0
        memcpy(self.previous, r, self.design.length * sizeof(double))
        self.calls += 1
        if self.live.index == NULL:
            idle = self.design.product_cost - self.design.price(self.design.support).use
            self.is_promising = idle > self.screening_cost / 2
            return self.is_promising and lam > 0 and self.calls >= self.resume
        idle = self.live_cost * (1 - self.design.support.count / max(self.live.count, 1e-9))
        self.waste += idle
        self.policy.charge(idle, False)
        for metric in range(self.bound.metrics):
            drifted |= not self.bound.distance(r, self.anchor, metric) <= self.reach[metric]
        if self.waste > 2 * self.screening_cost:
            self.horizon = max(self.horizon / 2, 1.)
            return True
        self.longest_move *= REACH_FORGIVEN
        if drifted and self.waste < self.screening_cost and (
            2 * self.horizon * self.moves[0] <= self.longest_move
        ):
            self.horizon = min(self.horizon * 2, LONGEST_HORIZON)
        return drifted or lam < self.level

    cdef int renew(self, Penalty penalty, const double* r, double lam) except -1 nogil:
        """Choose `live`, valid from this lam up. The set it replaces stays readable for now."""
        cdef Py_ssize_t j, nonzero = 0, n = self.design.n
        cdef double idle, product = self.design.product_cost
        cdef Py_ssize_t support = self.design.support.count
        cdef Features chosen
        cdef Price price
        cdef bint is_fresh
        for j in range(n):
            nonzero += self.nonzero[j]
        self.policy.plan(EXPECTED_PASSES + support / FEATURES_PER_REFRESH, support)
        self.level, self.is_steady = lam, False
        if self.foreseen < n:
            self.foreseen = 0
        self.index, self.other_index = self.other_index, self.index
        self.bound.fit(r)
        self.share_out()
        # A distance that was too far last time is not tried again, at least not at once.
        is_fresh = self.policy.is_due() or self.bound.distances[0] > self.hopeless
        if is_fresh or self.foreseen:
            is_fresh = True
            self.hopeless *= DISTANCE_FORGIVEN
            self.refresh(r)
        while True:
            chosen = Features(self.index, self.screen(penalty))
            price = self.design.price(chosen)
            idle = price.use * (1 - nonzero / max(chosen.count, 1e-9))
            idle += PACKING_SHARE * price.packing
            if not is_fresh and (price.use >= product or self.policy.pays_at_once(idle)):
                is_fresh, self.hopeless = True, self.bound.distances[0]
                self.refresh(r)
            elif self.horizon > 1 and not (
                price.use < product and idle * self.policy.shares.reach < 2 * self.screening_cost
            ):
                self.longest_move = self.horizon * self.moves[0] / 2
                self.horizon = max(self.horizon / 4, 1.)
                self.share_out()
            else:
                break
        memset(self.nonzero, 0, n)
        memcpy(self.anchor, r, self.design.length * sizeof(double))
        self.live, self.live_cost, self.waste = chosen, price.use, 0
        if price.use + self.screening_cost / (2 * self.horizon) < product:
            self.pause = 1
        else:
            self.live, self.level = every_feature(n), 0
            self.resume, self.pause = self.calls + self.pause, min(2 * self.pause, LONGEST_PAUSE)
        return 0

    cdef void share_out(self) noexcept nogil:
        """After a fit, set the reach and each cause's share of the box's width."""
        cdef Py_ssize_t metric
        for metric in range(self.bound.metrics):
            self.reach[metric] = self.horizon * self.moves[metric] if self.horizon > 1 else 0
        self.policy.share_out(self.reach)

    cdef int refresh(self, const double* r) except -1 nogil:
        if self.foreseen or not self.policy.refresh_coarsely(r):
            self.policy.exact_passes += 1
            self.take_whole_gradient(r, self.whole_gradient)
            self.has_whole_gradient = True
        self.bound.fit(r)
        self.share_out()
        return 0

    cdef Py_ssize_t screen(self, Penalty penalty) except -1 nogil:
        """List the features that may be non-zero in `index`, and return their number."""
        memcpy(self.flags, self.nonzero, self.design.n)
        self.bound.draw_box(self.reach)
        penalty.screen(self.bound.box, self.level, self.flags)
        return flagged(self.flags, self.design.n, self.index).count

    cdef int take_whole_gradient(self, const double* r, double* out) except -1 nogil:
        if not self.foreseen:
            self.design.correlate(r, every_feature(self.design.n), out)
        self.foreseen = 0
        self.learn(r, out)
        return 0

    cdef void learn(self, const double* r, const double* gradient) noexcept nogil:
        if self.is_promising:
            self.bound.remember(r, gradient)
        if self.policy is not None:
            self.policy.clear_debts()

    cdef int gradient(self, const double* r, LassoStep lasso, double* prediction) except -1 nogil:
        """The live rows of Âᵀr, for the r last given to `expires`.

        Given a step of the `lasso`, the next call of `predict` must be for its result, with this
        `prediction` as `out`.
        """
        cdef double* out = self.live_gradient
        cdef Py_ssize_t i, task, k = self.design.k
        self.is_lasso, self.is_predicted = lasso.search != NULL, False
        if self.foreseen == self.design.n > 0:
            self.take_whole_gradient(r, self.whole_gradient)
        elif self.foreseen:
            memcpy(out, self.whole_gradient, self.foreseen * sizeof(double))
            self.foreseen = 0
            return 0
        elif not self.has_whole_gradient:
            if self.is_lasso and self.sweep is not None and self.sweep.can_step(self.live):
                self.is_predicted = True
                self.sweep.step(self.live, r, lasso, out, prediction)
                if self.live.index == NULL:
                    self.learn(r, out)
                return 0
            if self.live.index == NULL:
                return self.take_whole_gradient(r, out)
            if self.design.reads_only(self.live):
                return self.design.correlate(r, self.live, out)
            self.take_whole_gradient(r, self.whole_gradient)
        for i in range(self.live.count):
            for task in range(k):
                out[i * k + task] = self.whole_gradient[feature(self.live, i) * k + task]
        self.has_whole_gradient = False
        return 0

    cdef int predict(self, const double* x, Residual following, double* out) except -1 nogil:
        """Âx for the live rows x. Where it is cheap, the gradient at the `following` residual is
        `foreseen` in the same pass. The caller sets that to 0 if another residual comes instead.
        """
        cdef Features wanted = Features(NULL, 0)
        if self.is_predicted:
            self.is_predicted = False
            self.sweep.finish_step(x)
            return 0
        if self.sweep is not None and following.write != NULL:
            wanted = self.sweep.choose(x, self.live, not self.is_lasso)
        self.foreseen = wanted.count if self.is_steady or wanted.count == self.design.n else 0
        if self.foreseen:
            return self.sweep.run(wanted, following, out, self.whole_gradient)
        return self.design.predict(x, self.live, out)
