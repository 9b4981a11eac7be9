"""Newton's equations for the logarithms of the norms of overlapping groups.

    damped_g·δ_g - Σ_h W_gh·claim_h·δ_h / square_g = right_g,  where W_gh = Σ cubes_j over g ∩ h

The matrix is diagonally dominant, and symmetric once its rows and columns are scaled. Chains, trees
and small sets of groups have a narrow envelope, in which it is factorised. Other sets take BiCGSTAB
(van der Vorst, 1992): conjugate gradients would weigh each group by its norm, and lose the small.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy, memset

from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.cover cimport Cover, Group, add_on, fill_on, sum_on
from slep._ext.simd.vectors cimport add_scaled, dot, largest_magnitude, multiply
from slep._ext.tuning cimport FACTOR_READINGS, PRODUCT_READINGS, VECTORISED_PRODUCT_ENTRIES

# After a factor was refused as too costly, so many products are made before the next attempt.
cdef Py_ssize_t WAIT_PRODUCTS = 30
cdef Py_ssize_t MOST_ITERATIONS = 200


@cython.final
cdef class System(Workspace):
    """Set `count` `groups` with their `damped` and `right`, and `cubes` on the `cells` in them.

    `solve` leaves δ in `right`, and counts its `products` with the matrix.
    """

    def __init__(self, Cover cover not None):
        cdef Py_ssize_t count = cover.count, cells = cover.cells
        self.is_chain = cover.is_chain
        self.groups = <Group**> self.reserve(count * sizeof(Group*))
        self.cubes = self.zeros(3 * cells)
        self.spread, self.sums = self.cubes + cells, self.cubes + 2 * cells
        self.damped = self.doubles(11 * count + 1)
        self.right, self.vectors = self.damped + count, self.damped + 2 * count
        self.firsts = self.integers(2 * count)
        self.origins = self.firsts + count

    cdef int solve(self, double forcing) except -1 nogil:
        """At least until the residual has fallen to this share."""
        cdef Py_ssize_t before = self.products
        if self.wait <= 0:
            if self.find_envelope():
                return self.eliminate()
            self.wait = WAIT_PRODUCTS
        self.iterate(forcing)
        self.wait -= self.products - before
        self.usual_products += (self.products - before - self.usual_products) / 4
        return 0

    cdef bint find_envelope(self) except -1 nogil:
        """Find the first group that each one meets; False if a factor would cost too much."""
        cdef Py_ssize_t i, j, member, count = self.count, size = 0, first = 0
        cdef double earliest, entries = 0, cost = 0
        cdef double* costs = self.vectors  # of meeting each of the groups before this one
        cdef double* marks = self.spread  # the count less the first group on the cell
        cdef Group* group
        for i in range(count):
            entries += self.groups[i].size
        costs[0] = 0
        for i in range(count):
            group, earliest = self.groups[i], count - i
            if self.is_chain:
                while self.groups[first].members[0] + self.groups[first].size <= group.members[0]:
                    first += 1
            else:
                for member in range(group.size):
                    j = group.members[member]
                    if self.cubes[j] > 0:
                        marks[j] = max(marks[j], <double> (count - i))
                        earliest = max(earliest, marks[j])
                first = count - <Py_ssize_t> earliest
            self.firsts[i] = first
            self.origins[i] = size - self.firsts[i]
            size += i + 1 - self.firsts[i]
            costs[i + 1] = costs[i] + group.size + (i - self.firsts[i]) / 2.0
            cost += costs[i + 1] - costs[self.firsts[i]]
            if cost > max(FACTOR_READINGS, PRODUCT_READINGS * self.usual_products) * entries:
                self.clear(marks)
                return False
        self.clear(marks)
        if size > self.capacity:
            with gil:
                self.factor, self.capacity = self.doubles(2 * size), 2 * size
        return True

    cdef void write_row(self, Py_ssize_t i, double* row) noexcept nogil:
        """Row i of -W, up to the diagonal. In a chain, each entry adds cells to the one before."""
        cdef Group* group = self.groups[i]
        cdef Py_ssize_t h, j = group.members[0]
        cdef double entry = 0
        if self.is_chain:
            for h in range(self.firsts[i], i + 1):
                while j < self.groups[h].members[0] + self.groups[h].size:
                    entry, j = entry - self.cubes[j], j + 1
                row[h] = entry
            return
        for j in range(group.size):
            self.spread[group.members[j]] += self.cubes[group.members[j]]
        for h in range(self.firsts[i], i + 1):
            row[h] = -sum_on(self.groups[h], self.spread)
        fill_on(group, self.spread, 0)

    cdef int eliminate(self) except -1 nogil:
        """L·D·Lᵀ = diag(damped·square/claim) - W, for the unknowns claim·δ. 1/D is stored."""
        cdef Py_ssize_t i, h, member, first, start
        cdef double entry, pivot, whole, known
        cdef volatile double* row  # a wide load of entries that were just stored would stall
        cdef const double* other
        cdef double* z = self.right
        cdef Group* group
        for i in range(self.count):
            group, first, row = self.groups[i], self.firsts[i], self.factor + self.origins[i]
            self.write_row(i, self.factor + self.origins[i])
            for h in range(first + 1, i):
                other, entry = self.factor + self.origins[h], row[h]
                start = max(first, self.firsts[h])
                if h - start >= VECTORISED_PRODUCT_ENTRIES:
                    entry -= dot(<double*> row + start, other + start, h - 1 - start)
                    start = h - 1
                for member in range(start, h):
                    entry -= row[member] * other[member]
                row[h] = entry
            whole = self.damped[i] * group.square / group.claim
            pivot, known = whole + row[i], z[i] * group.square
            for h in range(first, i):
                entry = row[h] * self.factor[self.origins[h] + h]
                pivot -= entry * row[h]
                known -= entry * z[h]
                row[h] = entry
            row[i], z[i] = 1 / max(pivot, 1e-14 * whole), known
        for i in range(self.count):
            z[i] *= self.factor[self.origins[i] + i]
        for i in range(self.count - 1, -1, -1):
            row, known = self.factor + self.origins[i], z[i]
            for h in range(self.firsts[i], i):
                z[h] -= row[h] * known
            z[i] = known / self.groups[i].claim
        return 0

    cdef int iterate(self, double forcing) except -1 nogil:
        """The preconditioner stands on the right, since it would distort the residual's size."""
        cdef Py_ssize_t count = self.count
        cdef double* residual = self.vectors + 3 * count
        cdef double* shadow = residual + count
        cdef double* direction = shadow + count
        cdef double* curved = direction + count
        cdef double* bent = curved + count
        cdef double* guess = bent + count
        cdef double* step = self.right
        cdef double alpha, omega, agreement, before, enough
        self.approximate()
        memcpy(residual, step, count * sizeof(double))
        memcpy(shadow, step, count * sizeof(double))
        memcpy(direction, step, count * sizeof(double))
        memset(step, 0, count * sizeof(double))
        enough = forcing * largest_magnitude(residual, count)
        agreement = dot(shadow, residual, count)
        for _ in range(MOST_ITERATIONS):
            self.precondition(direction, guess)
            self.curve(guess, curved)
            alpha = agreement / dot(shadow, curved, count)
            if not 0 < fabs(alpha) < INFINITY:
                break
            add_scaled(step, step, alpha, guess, count)
            add_scaled(residual, residual, -alpha, curved, count)
            if not largest_magnitude(residual, count) > enough:
                break
            self.precondition(residual, guess)
            self.curve(guess, bent)
            omega = dot(bent, residual, count) / dot(bent, bent, count)
            if not 0 < fabs(omega) < INFINITY:
                break
            add_scaled(step, step, omega, guess, count)
            add_scaled(residual, residual, -omega, bent, count)
            if not largest_magnitude(residual, count) > enough:
                break
            before, agreement = agreement, dot(shadow, residual, count)
            add_scaled(direction, direction, -omega, curved, count)
            add_scaled(direction, residual, agreement / before * alpha / omega, direction, count)
            poll_interrupt(&self.due)
        self.clear(self.spread)
        return 0

    cdef void approximate(self) noexcept nogil:
        """Replace W off its diagonal by the matrix of rank 1 with the same row sums of P.

        Where each group meets many others, as gene sets do, that leaves little error.
        """
        cdef Py_ssize_t i, count = self.count
        cdef double* inverses = self.vectors
        cdef double* gains = inverses + count
        cdef double* weights = gains + count
        cdef double kept, own, others, total = 1e-300
        cdef Group* group
        for i in range(count):
            group = self.groups[i]
            kept = sum_on(group, self.cubes) / group.square
            own = group.claim * kept
            others = max(1 - kept - own, 0.)
            inverses[i] = 1 / max(self.damped[i] - own, 1e-14)
            gains[i], weights[i] = others * inverses[i], others * group.claim * group.square
            total += weights[i] * (self.damped[i] - 1 + kept) * inverses[i]
        for i in range(count):
            gains[i] /= total

    cdef void precondition(self, const double* vector, double* out) noexcept nogil:
        """Solve with that matrix, by Sherman and Morrison's formula."""
        cdef Py_ssize_t count = self.count
        multiply(out, vector, self.vectors, count)
        cdef double shared = dot(self.vectors + 2 * count, out, count)
        add_scaled(out, out, shared, self.vectors + count, count)

    cdef void curve(self, const double* step, double* out) noexcept nogil:
        cdef Py_ssize_t i, j
        self.clear(self.sums)
        for i in range(self.count):
            add_on(self.groups[i], self.sums, self.groups[i].claim * step[i])
        for i in range(self.cells.count):
            j = self.cells.index[i]
            self.spread[j] = self.cubes[j] * self.sums[j]
        for i in range(self.count):
            out[i] = sum_on(self.groups[i], self.spread) / self.groups[i].square
            out[i] = self.damped[i] * step[i] - out[i]
        self.products += 1

    cdef void clear(self, double* values) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.cells.count):
            values[self.cells.index[i]] = 0
