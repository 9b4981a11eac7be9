"""Block descent for several tasks under a penalty with one term per row.

The rows of a panel move at once, each as if it were alone. So the products are matrix products,
and the proximal step takes one row per lane. That descends unless the panel's columns are strongly
correlated, and then its rows move in turn.
"""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy
from scipy.linalg.cython_lapack cimport dpotf2

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.block_hessian cimport Record, stride_of
from slep._ext.certified.inner.panels cimport MOST_ROWS, Panels
from slep._ext.certified.inner.rescaling cimport Rescaling, entering_level, is_settled
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.simd.vectors cimport dot, scale_and_shift
from slep._ext.tuning cimport ROW_RESCALING_SWEEPS

# A joint move descends if its curvature is less than twice the sum of its rows' own.
cdef double MOST_CURVATURE = 1.8
cdef Py_ssize_t MOST_PASSES = 40


@cython.final
cdef class PanelDescent(BlockDescent):
    """For the panel in hand, `curvatures` has each row's largest over the tasks.

    `moves` has each row's move, times the root of its curvature. While it `is_rescaling`, a row
    keeps to its line in `directions`, along which the penalty has the slope in `cuts`. That pays
    only if the penalty `has_norms`, Euclidean ones, so that its dual norm is smooth.
    """

    cdef Panels panels
    cdef double[MOST_ROWS] curvatures
    cdef double* moves

    cdef Arena arena
    cdef bint is_rescaling, is_done
    cdef double* directions
    cdef double* cuts

    def __init__(self, Iterate state not None, bint has_norms):
        self.panels, self.moves = Panels(state.penalty), self.doubles(MOST_ROWS * state.k)
        BlockDescent.__init__(self, state, self.panels)
        if has_norms and state.loss.quadratic:
            self.rescaling, self.arena = Rescaling(), Arena()

    cdef double visit(self, Py_ssize_t block) except? -2 nogil:
        cdef Record* record = self.hessian.records[block]
        cdef Py_ssize_t i, size = record.width * self.state.k
        self.find_curvatures(record)
        if not record.rows_at_once:
            record.rows_at_once = record.width if self.are_apart(record) else 1
        if record.rows_at_once > 1:
            self.move_rows(block, 0, record.width)
        else:
            for i in range(record.width):
                self.move_rows(block, i, i + 1)
                self.tell_later_rows(record, i)
        return dot(self.moves, self.moves, size) or -1

    cdef void find_curvatures(self, const Record* record) noexcept nogil:
        cdef Py_ssize_t i, metric, width = record.width, stride = stride_of(width)
        cdef double largest
        for i in range(width):
            largest = 0
            for metric in range(self.hessian.metrics):
                largest = max(largest, record.gram[(metric * width + i) * stride + i])
            # A zero column has no curvature, and any step is right.
            self.curvatures[i] = largest if largest > 1e-290 else 1e-20

    cdef bint are_apart(self, const Record* record) noexcept nogil:
        """Whether MOST_CURVATURE·diag(curvatures) lies above the panel's Hessian in every task."""
        cdef double[MOST_ROWS * MOST_ROWS] excess
        cdef Py_ssize_t i, j, metric, stride = stride_of(record.width)
        cdef int info = 0, width = record.width
        for metric in range(self.hessian.metrics):
            for i in range(width):
                for j in range(width):
                    excess[i * width + j] = -record.gram[(metric * width + i) * stride + j]
                excess[i * width + i] += MOST_CURVATURE * self.curvatures[i]
            dpotf2("L", &width, excess, &width, &info)
            if info:
                return False
        return True

    cdef int move_rows(self, Py_ssize_t block, Py_ssize_t first, Py_ssize_t stop) except -1 nogil:
        """Ω is homogeneous, so prox(v, lam/L) = prox(L·v, lam)/L serves any L per row."""
        cdef Py_ssize_t i, entry, k = self.state.k
        cdef double* rows = self.rows
        cdef double* moves = self.moves
        cdef const double* origin = self.origin
        cdef const double* slope = self.slope
        cdef double L, rate, root
        if self.is_rescaling:
            return self.rescale_rows(block, first, stop)
        for i in range(first, stop):
            L = self.curvatures[i]
            for entry in range(i * k, (i + 1) * k):
                rows[entry] = L * origin[entry] - slope[entry]
        self.panels.prox_of_rows(block, first, stop - first, rows + first * k, self.state.lam)
        for i in range(first, stop):
            rate, root = 1 / self.curvatures[i], sqrt(self.curvatures[i])
            for entry in range(i * k, (i + 1) * k):
                rows[entry] *= rate
                moves[entry] = root * (rows[entry] - origin[entry])
        return 0

    cdef void tell_later_rows(self, const Record* record, Py_ssize_t row) noexcept nogil:
        """Add what this row's move does to their slopes."""
        cdef Py_ssize_t j, task, k = self.state.k, stride = stride_of(record.width)
        cdef const double* products = record.gram + row * stride
        cdef const double* moves = self.moves + row * k
        cdef double* slope = self.slope
        cdef double factor, rate = 1 / sqrt(self.curvatures[row])
        for j in range(row + 1, record.width):
            if self.hessian.metrics == 1:
                factor = rate * products[j]
                for task in range(k):
                    slope[j * k + task] += factor * moves[task]
            else:
                for task in range(k):
                    factor = rate * products[task * record.width * stride + j]
                    slope[j * k + task] += factor * moves[task]

    cdef void note_moves(self, Py_ssize_t block, double* residual) noexcept nogil:
        cdef Py_ssize_t size = self.hessian.records[block].width * self.state.k
        memcpy(residual, self.moves, size * sizeof(double))

    cdef double rescaling_cost(self) noexcept nogil:
        return ROW_RESCALING_SWEEPS

    cdef int begin_rescaling(self) except -1 nogil:
        self.arena.reset(8 * (self.state.size + self.state.live.count) + 128)
        self.directions = <double*> self.arena.take(8 * self.state.size)
        self.cuts = <double*> self.arena.take(8 * self.state.live.count)
        return 0

    cdef int note_directions(self, Py_ssize_t block) except -1 nogil:
        """With u = prox(v, tau) and d = u/‖u‖, the slope of tau·Ω along d is ⟨v, d⟩ - ‖u‖."""
        cdef Py_ssize_t i, entry, k = self.state.k, first = self.blocks.starts[block]
        cdef Py_ssize_t width = self.hessian.records[block].width
        cdef double* u = self.directions + first * k
        cdef double L, norm, along, level = entering_level(1)
        for i in range(width):
            for entry in range(i * k, (i + 1) * k):
                u[entry] = self.curvatures[i] * self.origin[entry] - self.slope[entry]
        self.panels.prox(block, u, level * self.state.lam)
        for i in range(width):
            L, level = self.curvatures[i], entering_level(1)
            if dot(self.rows + i * k, self.rows + i * k, k) > 0:
                scale_and_shift(u, self.rows + i * k, L, 0, k)
                level = 1
            norm = sqrt(dot(u, u, k))
            scale_and_shift(u, u, 1 / norm if norm else 0, 0, k)
            along = L * dot(self.origin + i * k, u, k) - dot(self.slope + i * k, u, k)
            self.cuts[first + i] = (along - norm) / level
            u += k
        return 0

    cdef int rescale(self, double* z) except -1 nogil:
        self.is_rescaling = True
        self.anderson.reset(self.state.size, self.hessian.length)
        for _ in range(MOST_PASSES):
            self.is_done = True
            self.sweep(z, self.anderson.next_residual())
            if self.is_done:
                break
            if self.extrapolates(z):
                self.try_extrapolation(z, self.hessian.energy(self.hessian.change, self.totals))
            if self.sweep_order.is_random:
                self.sweep_order.arrange()
            poll_interrupt(&self.due)
        self.is_rescaling = False
        return 0

    cdef int rescale_rows(self, Py_ssize_t block, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        cdef Py_ssize_t i, task, k = self.state.k, slot = self.blocks.starts[block]
        cdef double* rows = self.rows
        cdef double* moves = self.moves
        cdef const double* direction
        cdef double L, cut, old, new, move
        for i in range(first, stop):
            direction, cut = self.directions + (slot + i) * k, self.cuts[slot + i]
            L, old = self.curvatures[i], dot(self.origin + i * k, direction, k)
            new = max(old - (dot(self.slope + i * k, direction, k) + cut) / L, 0.)
            self.is_done &= is_settled(L * (new - old), cut, self.rescaling.tol)
            move = sqrt(L) * (new - old)
            for task in range(k):
                rows[i * k + task] = new * direction[task] + 0.  # never -0
                moves[i * k + task] = move * direction[task]
        return 0
