"""Block descent for the lasso, whose blocks are single numbers."""

cimport cython
from libc.math cimport fabs
from libc.string cimport memset

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.block_hessian cimport Record
from slep._ext.certified.inner.sweep_order cimport draw
from slep._ext.certified.iterate cimport Iterate
from slep._ext.penalties.weighted_l1 cimport WeightedL1
from slep._ext.simd.strips cimport Coordinate, Sweep, descend_strips
from slep._ext.tuning cimport MOST_COUPLED_CLASSES, RESTING_SHARE

from slep._ext.certified.inner.blocks import RowBlocks

cdef enum:
    RANKS = 65


cdef inline Py_ssize_t rank_of(Py_ssize_t size, double entry) noexcept nogil:
    """The order of the visits. Short columns go by length, so that branches are foreseen."""
    return min(2 * size + (entry == 0), RANKS - 1)


@cython.final
cdef class CoordinateDescent(BlockDescent):
    """Only the sweep differs. It goes task by task, through coordinates[starts[l]:starts[l + 1]].

    With several tasks, most entries of a live row are 0 and far from entering. Those rest until a
    later step finds their gradient greater.
    """

    cdef WeightedL1 penalty
    cdef bint nonnegative
    cdef Arena arena
    cdef Coordinate* coordinates
    cdef Py_ssize_t* starts

    def __init__(self, Iterate state not None, WeightedL1 penalty not None, bint nonnegative):
        BlockDescent.__init__(self, state, RowBlocks(state.penalty))
        self.penalty, self.nonnegative = penalty, nonnegative
        self.by_task = state.k <= MOST_COUPLED_CLASSES
        self.arena, self.starts = Arena(), <Py_ssize_t*> self.zeros(state.k + 1)

    cdef int plan_sweeps(self, const double* z) except -1 nogil:
        cdef Py_ssize_t i, task, room = 0, k = self.state.k
        for i in range(self.state.live.count):
            for task in range(k):
                room += sizeof(Coordinate) if self.is_awake(i, task, z) else 0
        self.coordinates = <Coordinate*> self.arena.take_all(2 * room)
        for task in range(k):
            self.starts[task + 1] = self.list_task(task, z)
        return 0

    cdef inline double cut(self, Py_ssize_t i, Py_ssize_t task) noexcept nogil:
        cdef Py_ssize_t row = self.state.live.index[i] * self.penalty.row_step
        return self.state.lam * self.penalty.weights[row + task * self.penalty.task_step]

    cdef inline bint is_awake(self, Py_ssize_t i, Py_ssize_t task, const double* z) noexcept nogil:
        cdef Py_ssize_t place = i * self.state.k + task
        if self.state.k == 1:
            return True
        return (z[place] != 0) | (fabs(self.gradient[place]) >= RESTING_SHARE * self.cut(i, task))

    cdef Py_ssize_t list_task(self, Py_ssize_t task, const double* z) noexcept nogil:
        """A counting sort. Returns where the task's coordinates end."""
        cdef Py_ssize_t[RANKS + 1] places
        cdef Py_ssize_t i, rank, place, count = self.state.live.count
        cdef Py_ssize_t first = task % self.hessian.columns.segments * count
        cdef Py_ssize_t metric = task % self.hessian.metrics
        cdef const Record* record
        memset(places, 0, sizeof(places))
        places[0] = self.starts[task]
        for i in range(count):
            rank = rank_of(self.hessian.strips[first + i].size, z[i * self.state.k + task])
            places[rank + 1] += self.is_awake(i, task, z)
        for rank in range(RANKS):
            places[rank + 1] += places[rank]
        for i in range(count):
            if not self.is_awake(i, task, z):
                continue
            record, place = self.hessian.records[i], i * self.state.k + task
            rank = rank_of(self.hessian.strips[first + i].size, z[place])
            # A zero column has no curvature, and any step is right.
            self.coordinates[places[rank]] = Coordinate(
                self.hessian.strips[first + i], place, self.gradient[place], self.cut(i, task),
                self.hessian.units[first + i], record.means[task],
                record.gram[metric] if record.gram[metric] > 1e-290 else 1e-20,
            )
            places[rank] += 1
        return places[RANKS]

    cdef Coordinate* shuffled(self) noexcept nogil:
        """A copy behind the coordinates, with those of each task in a random order."""
        cdef Coordinate* copy = self.coordinates + self.starts[self.state.k]
        cdef Py_ssize_t i, task, first, other
        for task in range(self.state.k):
            first = self.starts[task]
            for i in range(first, self.starts[task + 1]):
                other = first + draw(&self.sweep_order.random, i + 1 - first)
                copy[i] = copy[other]
                copy[other] = self.coordinates[i]
        return copy

    cdef double sweep(self, double* z, double* residual) except -1 nogil:
        cdef Py_ssize_t task, k = self.state.k
        cdef double gain = 0
        cdef Sweep sweep
        cdef Coordinate* coordinates = self.coordinates
        if self.sweep_order.is_random:
            coordinates = self.shuffled()
        if k > 1:
            memset(residual, 0, self.state.size * sizeof(double))
        for task in range(k):
            sweep = Sweep(
                self.hessian.change + self.hessian.columns.starts[task],
                self.hessian.weights_of(task),
                self.hessian.totals[task], self.hessian.masses[task], self.hessian.scale,
                self.state.ridge, self.nonnegative,
            )
            gain += descend_strips(
                coordinates + self.starts[task], self.starts[task + 1] - self.starts[task],
                &sweep, z, residual,
            )
            self.hessian.totals[task] = sweep.total
            if (self.by_task and self.state.loss.couples_tasks) or task == k - 1:
                self.hessian.couple()
        return gain
