"""The proximal point x of Σ r_i‖x_i‖ at u ≥ 0, for groups that overlap and r_i = tau·weight_i.

Since ‖x‖ = min (‖x‖²/η + η)/2 over η > 0, the point follows from the norms η_i of its groups:

    x_j = u_j / (1 + Σ r_i/η_i),  summed over the groups that hold j.

Norms often span ten orders of magnitude, so Newton's method solves log(‖x_i‖/η_i) = 0 for log η.
Groups that vanish together come to rest on or near a floor, where ‖x_i‖ ≤ η_i is enough.

The Jacobian is P - I, where P ≥ 0 has row sums below 1. If |residual_i|/reach_i is added to the
diagonal of I - P, no step exceeds the greatest reach, and the last steps are still Newton's own.

Most norms settle in three steps and a few take twenty, so the settled ones are held fixed.
"""

cimport cython
from libc.math cimport INFINITY, exp, fabs, log, sqrt

from slep._ext.core.features cimport Features
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.cover cimport Cover, Group, add_on, fill_on, sum_on
from slep._ext.penalties.overlapping_system cimport System

cdef Py_ssize_t MOST_PASSES = 100000
# A reach grows while the steps of its group keep their sign, and is cut when they turn.
cdef double FIRST_REACH = 2, LEAST_REACH = 0.05, MOST_REACH = 12, GROWTH = 2, CUT = 0.35
# Groups are fixed once fewer than this share are unsettled. One that stays near its limit of error
# would soon be pushed over it, so it keeps its neighbours at work down to this share of the limit.
cdef double FEW_UNSETTLED = 0.25, STIRRING = 1e-3
# An iterative solve leaves at most this share of the residual.
cdef double FORCING = 0.1
# Beyond this ratio of lengths the squares would underflow.
cdef double RANGE = 1e-100
# A group that vanishes aims at a ratio this far below 1, so that small changes leave it settled.
# The margin fades as the norm grows, and takes at most this share of the group's allowed gap.
cdef double MARGIN = 0.05, SLACK = 0.3
# Each rough solve is this much stricter than the last, so that a run of them cannot stall.
cdef double TIGHTENING = 0.95


@cython.final
cdef class Norms(Workspace):
    """Each group of the cover keeps its norm for the next solve.

    The dual vector Y_i = r_i·x_i/η_i is feasible if the ratio ‖x_i‖/η_i is at most 1, and adds
    r_i‖x_i‖·(1 - ratio) to the `gap`, which is at least ½‖x - x*‖². Divided by the ratio it is
    always feasible, and adds at most ½·r_i‖u_i‖·(ratio - 1)²/ratio, by the Cauchy-Schwarz
    inequality on each cell. A group is settled if either is within `accuracy`·r_i‖u_i‖.

    A solve that `is_warm` from the one before may leave the share `roughness` of its first gap.
    """

    def __init__(self, Cover cover not None):
        cdef Py_ssize_t count = cover.count, cells = cover.cells
        self.system = System(cover)
        self.working = <Group**> self.reserve(count * sizeof(Group*))
        self.index, self.divisors = self.integers(cells), self.zeros(4 * cells)
        self.fixed, self.squares = self.divisors + cells, self.divisors + 2 * cells
        self.stirred = self.divisors + 3 * cells

    cdef Py_ssize_t solve(
        self, Group** groups, Py_ssize_t count, const double* u, Features cells, double tau
    ) except -1 nogil:
        """Set `divisors` on the cells, outside which u is 0, for groups with ‖u_i‖ > r_i.

        Returns the number of passes over the groups.
        """
        cdef double whole = 0.125, narrows_from
        cdef Py_ssize_t i, j
        cdef bint is_same_tau = tau == self.tau
        self.u, self.tau, self.steps, self.system.products = u, tau, 0, 0
        self.limit = self.accuracy
        self.start(groups, count, is_same_tau)
        while True:
            self.widen(groups, count, cells)
            self.evaluate()
            if self.roughness and self.is_warm and self.unsettled and not self.steps:
                self.limit = max(self.limit, self.roughness * self.gap / self.scale)
                self.roughness *= TIGHTENING
                self.classify()
            if not self.unsettled or self.steps + self.system.products >= MOST_PASSES:
                break
            # A fixed group can pin norms that must move as one, so each round waits longer.
            narrows_from, whole = self.steps + <Py_ssize_t> whole, 2 * whole
            while self.unsettled and self.steps + self.system.products < MOST_PASSES:
                self.steps += 1
                if self.unsettled < FEW_UNSETTLED * self.count and self.steps > narrows_from:
                    self.narrow()
                self.step()
                self.evaluate()
                poll_interrupt(&self.due)
            if self.cells.index == cells.index:
                break
        for i in range(cells.count):
            j = cells.index[i]
            self.squares[j] = self.system.cubes[j] = self.stirred[j] = 0
        self.is_warm = True
        return self.steps + self.system.products + (count > 0)

    cdef void start(self, Group** groups, Py_ssize_t count, bint is_same_tau) noexcept nogil:
        """From the last norms. Where the other groups took little off one, they do so again.

        Near a solution of the whole problem, a new tau changes u and what they take, but not x.
        """
        cdef double alone, largest = 1e-300
        cdef Py_ssize_t g
        cdef Group* group
        for g in range(count):
            group = groups[g]
            alone = group.length - self.tau * group.weight
            if group.norm > (0.3 if is_same_tau else 1 - 1e-9) * group.alone:
                group.norm += alone - group.alone
            group.alone, group.reach, group.move = alone, FIRST_REACH, 0
            group.floor = self.accuracy / 10 * group.length
            set_norm(group, group.norm, self.tau)
            if self.tau * group.weight > RANGE * group.length:
                largest = max(largest, group.length)
        self.unit = 1 / largest

    cdef void widen(self, Group** groups, Py_ssize_t count, Features cells) noexcept nogil:
        """Work on all groups but those too slight to matter, which are solved as if alone."""
        cdef Py_ssize_t i
        cdef Group* group
        self.cells, self.count = cells, 0
        for i in range(cells.count):
            self.fixed[cells.index[i]] = 1
        for i in range(count):
            group = groups[i]
            if self.tau * group.weight > RANGE * group.length and group.length * self.unit > RANGE:
                self.working[self.count] = group
                self.count += 1
            else:
                set_norm(group, group.alone, self.tau)
                add_on(group, self.fixed, group.claim)
                group.ratio = group.alone / group.norm

    cdef void evaluate(self) noexcept nogil:
        """The divisors afresh, since a sum that once held a huge term has lost its small ones."""
        cdef Py_ssize_t i, j
        cdef double share, square, unit = self.unit
        cdef double* cubes = self.system.cubes
        cdef Group* group
        for i in range(self.cells.count):
            j = self.cells.index[i]
            self.divisors[j] = self.fixed[j]
        for i in range(self.count):
            add_on(self.working[i], self.divisors, self.working[i].claim)
        for i in range(self.cells.count):
            j = self.cells.index[i]
            share = 1 / self.divisors[j]
            square = (self.u[j] * unit * share) ** 2
            self.squares[j], cubes[j] = square, square * share
        for i in range(self.count):
            group = self.working[i]
            group.square = sum_on(group, self.squares)
            group.ratio = sqrt(group.square) / (group.norm * unit)
        self.classify()

    cdef void classify(self) noexcept nogil:
        """Sum up the gap, and count the groups whose part of it is over the `limit`."""
        cdef Py_ssize_t i, unsettled = 0
        cdef double ratio, misfit, slack, error, gap = 0, worst = 0, scale = 0
        cdef Group* group
        for i in range(self.count):
            group = self.working[i]
            ratio = group.ratio
            scale += self.tau * group.weight * group.length
            misfit = (ratio - 1) ** 2 / (2 * ratio)
            slack = group.norm / group.length * ratio * (1 - ratio) if ratio <= 1 else INFINITY
            error = min(misfit, slack)
            gap += self.tau * group.weight * group.length * error
            group.is_stirred = misfit > STIRRING * self.limit and slack > self.limit
            if error > self.limit:
                unsettled, worst = unsettled + 1, max(worst, misfit)
        self.gap, self.unsettled, self.worst, self.scale = gap, unsettled, worst, scale

    cdef void narrow(self) noexcept nogil:
        """Fix the working groups on whose cells nothing has stirred of late."""
        cdef Py_ssize_t g, i, j, kept = 0
        cdef double* marks = self.system.spread
        cdef Group* group
        for g in range(self.count):
            if self.working[g].is_stirred:
                fill_on(self.working[g], self.stirred, self.steps)
        for i in range(self.cells.count):
            j = self.cells.index[i]
            marks[j] = self.stirred[j] >= max(0.75 * self.steps - 1, 1.) and self.u[j] > 0
        for g in range(self.count):
            group = self.working[g]
            if sum_on(group, marks):
                self.working[kept] = group
                kept += 1
            else:
                add_on(group, self.fixed, group.claim)
        self.system.cells = self.cells
        self.system.clear(marks)
        if kept == self.count:
            return
        self.count, self.cells = kept, Features(self.index, 0)
        for g in range(kept):
            group = self.working[g]
            for i in range(group.size):
                j = group.members[i]
                if self.u[j] > 0 and not marks[j]:
                    marks[j], self.index[self.cells.count] = 1, j
                    self.cells.count += 1
        self.system.cells = self.cells
        self.system.clear(marks)

    cdef int step(self) except -1 nogil:
        cdef Py_ssize_t g, count = 0
        cdef double slack, fading, margin, residual, reach, move, error = sqrt(2 * self.worst)
        cdef double most = MOST_REACH / (1 + self.steps / 20.0)  # this breaks cycles
        cdef Group* group
        for g in range(self.count):
            group = self.working[g]
            slack = SLACK * self.accuracy * group.length
            fading = slack / (slack + MARGIN * group.norm)
            margin = MARGIN * fading
            if group.ratio <= 1 - margin and group.norm <= 1.01 * group.floor:
                continue
            residual, reach = log(group.ratio / (1 - margin)), group.reach
            reach *= CUT if group.move * residual < 0 else GROWTH
            group.reach = reach = max(min(reach, most), LEAST_REACH)
            if residual < 0 and group.norm < 1e5 * group.floor:
                reach = min(reach, log(group.norm / group.floor))
            self.system.groups[count], self.system.right[count] = group, residual
            self.system.damped[count] = 1 + 1e-14 + margin * (1 - fading) + fabs(residual) / reach
            count += 1
        self.system.count, self.system.cells = count, self.cells
        self.system.solve(min(max(error, 0.3 * sqrt(self.limit) / error), FORCING))
        for g in range(count):
            group, move = self.system.groups[g], self.system.right[g]
            group.move = max(min(move, MOST_REACH), -MOST_REACH) if move == move else 0
            set_norm(group, group.norm * exp(group.move), self.tau)
        return 0


cdef inline void set_norm(Group* group, double norm, double tau) noexcept nogil:
    group.norm = max(min(norm, group.alone), group.floor)
    group.claim = tau * group.weight / group.norm
