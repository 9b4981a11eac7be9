"""The small problem behind the latent group norm, with one unknown per group.

    minimise  Σ_j a_j/(tau + s_j) + Σ_g w_g²·η_g  over η ≥ 0,  where s_j = Σ_{g ∋ j} η_g

With a_j = v_j², the proximal point at v is v·s/(tau + s), and its part in group g is η_g times
v/(tau + s) (Obozinski, Jacob and Vert, 2011). At tau = 0 the minimum is 2·Ω(v).

At the minimiser q_g = Σ_{j in g} a_j/(tau + s_j)² is at most w_g², and equal to it where η_g > 0.
Sweeps over single groups let them in and out, and Newton's steps settle those that are in.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.string cimport memset

from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace

# Of q_g/w_g². Rounding allows little less.
cdef double ACCURACY = 5e-14
# Groups that nearly coincide leave the Hessian singular, so its diagonal is raised by this share.
cdef double DAMPING = 1e-12
cdef Py_ssize_t ROUNDS = 300, IDLE_ROUNDS = 30


cdef inline void add_over(const WeightedSet* group, double* values, double term) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(group.size):
        values[group.places[i]] += term


@cython.final
cdef class Multipliers(Workspace):
    """Set the `count` `groups`, with a guess of each η, and the `size` `squares` a. Then `solve`.

    That leaves s in `sums`. The greatest a and the greatest weight should be near 1.
    """

    def __init__(self, Py_ssize_t n, Py_ssize_t count):
        self.groups = <WeightedSet*> self.reserve(count * sizeof(WeightedSet))
        self.active = <WeightedSet**> self.reserve(count * sizeof(WeightedSet*))
        self.squares, self.sums, self.ratios = self.doubles(n), self.doubles(n), self.doubles(n)
        self.cubes, self.changes = self.doubles(n), self.doubles(n)

    cdef int solve(self, double tau) except -1 nogil:
        cdef Py_ssize_t g, count, idle = 0
        cdef double error, least = 1e300
        cdef WeightedSet* group
        self.tau = tau
        for g in range(self.count):
            group = self.groups + g
            if group.multiplier:  # no part is longer than v is on its group
                group.multiplier = min(
                    group.multiplier, sqrt(sum_over(group, self.squares)) / group.weight
                )
        for _ in range(ROUNDS):
            error = self.measure()
            least, idle = min(least, error), 0 if error < 0.9 * least else idle + 1
            if not error > ACCURACY * 2 ** (idle // 2 if error < 1e-11 else 0):
                return 0
            if idle > IDLE_ROUNDS and error < 1e-8:
                return 0
            self.sweep()
            count = self.list_active()
            self.find_step(count, error)
            self.take_step(count)
            poll_interrupt(&self.due)
        self.measure()
        return 0

    cdef double measure(self) noexcept nogil:
        """Take s and q afresh, and return the worst breach of the conditions of the minimum."""
        cdef Py_ssize_t g, j
        cdef double excess, error = 0
        cdef WeightedSet* group
        memset(self.sums, 0, self.size * sizeof(double))
        for g in range(self.count):
            if self.groups[g].multiplier:
                add_over(self.groups + g, self.sums, self.groups[g].multiplier)
        for j in range(self.size):
            self.ratios[j] = self.squares[j] / (self.tau + self.sums[j]) ** 2
        for g in range(self.count):
            group = self.groups + g
            group.square = sum_over(group, self.ratios)
            excess = group.square / group.weight ** 2 - 1
            error = max(error, fabs(excess) if group.multiplier else excess)
        return error

    cdef void sweep(self) noexcept nogil:
        """Over the groups that are far from their conditions. Those that are in go first."""
        cdef Py_ssize_t g
        cdef WeightedSet* group
        for g in range(self.count):
            group = self.groups + g
            if group.multiplier and fabs(group.square / group.weight ** 2 - 1) > 1e-2:
                self.relax(group)
        for g in range(self.count):
            group = self.groups + g
            if not group.multiplier and group.square > (1 + ACCURACY / 2) * group.weight ** 2:
                self.relax(group)

    cdef void relax(self, WeightedSet* group) noexcept nogil:
        """Minimise over one η, by Newton's method on 1/√q, which is concave and nearly linear."""
        cdef Py_ssize_t i, j
        cdef double eta = group.multiplier, square, cube, inverse, term, excess
        for i in range(group.size):
            j = group.places[i]
            self.sums[j] = max(self.sums[j] - eta, 0.)
        for _ in range(100):
            square = cube = 0
            for i in range(group.size):
                j = group.places[i]
                inverse = 1 / (self.tau + self.sums[j] + eta)
                term = self.squares[j] * inverse * inverse
                square, cube = square + term, cube + term * inverse
            excess = sqrt(square) / group.weight - 1
            if not cube > 0 or (excess <= 0 and eta == 0):
                eta = 0
                break
            eta = max(eta + excess * square / cube, 0.)
            if fabs(excess) < 0.03 and eta > 0:
                break
        group.multiplier = eta
        add_over(group, self.sums, eta)

    cdef Py_ssize_t list_active(self) noexcept nogil:
        """Give each group with η > 0 its half of the negative gradient and of the diagonal."""
        cdef Py_ssize_t g, j, count = 0
        cdef double inverse
        cdef WeightedSet* group
        for j in range(self.size):
            inverse = 1 / (self.tau + self.sums[j])
            self.ratios[j] = self.squares[j] * inverse * inverse
            self.cubes[j] = self.ratios[j] * inverse
        for g in range(self.count):
            group = self.groups + g
            if group.multiplier:
                group.residual = (sum_over(group, self.ratios) - group.weight ** 2) / 2
                group.diagonal, group.step = sum_over(group, self.cubes), 0
                self.active[count], group.direction = group, 0
                count += group.diagonal > 0
        return count

    cdef void find_step(self, Py_ssize_t count, double error) noexcept nogil:
        """By conjugate gradients. An η that reaches 0 stays there, and they begin anew."""
        cdef Py_ssize_t g, blocked
        cdef double energy, length, worst, earlier = 0
        cdef double enough = max(min(error, 1.) * min(error, 0.01) / 4, ACCURACY / 8)
        cdef WeightedSet* group
        for _ in range(min(3 * count + 5, 500)):
            energy = worst = 0
            for g in range(count):
                group = self.active[g]
                energy += group.residual ** 2 / group.diagonal
                worst = max(worst, fabs(group.residual) / group.weight ** 2)
            if not worst > enough:
                return
            for g in range(count):
                group = self.active[g]
                group.direction *= energy / earlier if earlier else 0
                group.direction += group.residual / group.diagonal
            length, earlier, blocked = energy / self.curve(count), energy, -1
            if not 0 < length < 1e300:
                return
            for g in range(count):
                group = self.active[g]
                if group.multiplier + group.step + length * group.direction < 0:
                    length, blocked = (group.multiplier + group.step) / -group.direction, g
            for g in range(count):
                self.active[g].step += length * self.active[g].direction
                self.active[g].residual -= length * self.active[g].curved
            if blocked >= 0:
                group, count, earlier = self.active[blocked], count - 1, 0
                group.step = -group.multiplier
                self.active[blocked], self.active[count] = self.active[count], group

    cdef double curve(self, Py_ssize_t count) noexcept nogil:
        """Multiply the direction by half the Hessian, and return its product with that."""
        cdef Py_ssize_t g, j
        cdef double result = 0
        cdef WeightedSet* group
        memset(self.changes, 0, self.size * sizeof(double))
        for g in range(count):
            add_over(self.active[g], self.changes, self.active[g].direction)
        for j in range(self.size):
            self.changes[j] *= self.cubes[j]
        for g in range(count):
            group = self.active[g]
            group.curved = sum_over(group, self.changes)
            group.curved += DAMPING * group.diagonal * group.direction
            result += group.curved * group.direction
        return result

    cdef void take_step(self, Py_ssize_t count) noexcept nogil:
        """As far as it descends. The change is summed from small terms, so that none cancel."""
        cdef Py_ssize_t g, j
        cdef double slope = 0, share = 1, bend, move
        cdef WeightedSet* group
        memset(self.changes, 0, self.size * sizeof(double))
        for g in range(count):
            group = self.active[g]
            add_over(group, self.changes, group.step)
            slope += group.step * (group.weight ** 2 - sum_over(group, self.ratios))
        for _ in range(20):
            bend = 0
            for j in range(self.size):
                move = share * self.changes[j]
                bend += self.ratios[j] * move * move / (self.tau + max(self.sums[j] + move, 0.))
            if bend <= -0.9 * share * slope:
                for g in range(count):
                    group = self.active[g]
                    group.multiplier = max(group.multiplier + share * group.step, 0.)
                return
            share /= 2
