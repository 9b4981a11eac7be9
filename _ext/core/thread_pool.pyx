"""Threads that share a pass over A, since one core draws half of what memory can give two.

A pass lasts from 20 µs, which rules out Python's executors, and OpenMP can abort MATLAB. So the
workers wait on Python's own locks. The caller works too, and takes over every part that no worker
has begun: on a busy machine it loses next to nothing.

The parts depend on the job alone, so that every number of threads gives the same bits.
"""

cimport cython
from cpython.pythread cimport (
    NOWAIT_LOCK, WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_release_lock,
    PyThread_start_new_thread, PyThread_type_lock,
)
from libc.stdlib cimport free, malloc

from slep._ext.core.clock cimport monotonic
from slep._ext.core.padding cimport padded
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport add_scaled
from slep._ext.tuning cimport (
    LARGE_PARTIAL_SUM_NS, LEAST_PART_NS, PARTIAL_SUM_NS, SMALL_PARTIAL_SUM_ENTRIES, SPIN_SECONDS,
)

cdef extern from "pythread.h":
    void PyThread_free_lock(PyThread_type_lock lock) noexcept nogil


@cython.final
cdef class ThreadPool(Workspace):
    """Up to this many threads, the caller's included. With 0, a job is not even cut into parts.

    A job that may raise an error must have a cost of 0, which keeps it in the calling thread.
    Workers are `started` when first needed, and stop when the pool is freed.
    """

    def __init__(self, Py_ssize_t threads=0):
        self.threads = min(threads, MOST_PARTS)

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.started):
            self.workers[i].round = NULL
            PyThread_release_lock(self.workers[i].start)
        for i in range(MOST_PARTS):
            if self.round.claims[i]:
                PyThread_free_lock(self.round.claims[i])

    cdef int divide(
        self, Job job, void* context, Py_ssize_t items, Py_ssize_t grain, double cost,
        Py_ssize_t own=0,
    ) except -1 nogil:
        """Do a job of `cost` nanoseconds, in parts of whole grains with `own` doubles each."""
        cdef Py_ssize_t i, count = self.count_parts((items + grain - 1) // grain, cost)
        self.reserve_own(count * padded(own, 8))
        self.cut(count, items, grain)
        for i in range(count):
            self.round.parts[i].own = self.memory + i * padded(own, 8)
        return self.run(job, context)

    cdef int add_up(
        self, Job job, void* context, Py_ssize_t items, double cost, double* out, Py_ssize_t size
    ) except -1 nogil:
        """As `divide`, where each part writes `size` doubles of its own, and `out` is their sum."""
        # Those doubles must cost little time, and little memory beside the entries that are read.
        cdef double room = max(cost / LARGE_PARTIAL_SUM_NS, SMALL_PARTIAL_SUM_ENTRIES)
        cdef double most = min(cost / PARTIAL_SUM_NS, room) / (size + 1)
        cdef Py_ssize_t i, count = self.count_parts(<Py_ssize_t> min(items // 4, most + 1), cost)
        self.reserve_own((count - 1) * padded(size, 8))
        self.cut(count, items, 4)
        for i in range(count):
            self.round.parts[i].own = self.memory + (i - 1) * padded(size, 8) if i else out
        self.run(job, context)
        for i in range(1, count):
            add_scaled(out, out, 1, self.round.parts[i].own, size)
        return 0

    cdef Py_ssize_t count_parts(self, Py_ssize_t most, double cost) noexcept nogil:
        cdef Py_ssize_t count = 1
        cdef double limit = min(<double> min(most, MOST_PARTS), cost / LEAST_PART_NS)
        while self.threads and 2 * count <= limit:
            count *= 2
        return count

    cdef int reserve_own(self, Py_ssize_t size) except -1 nogil:
        if size > self.capacity:
            with gil:
                self.owned, self.capacity = [], 0
                self.memory, self.capacity = self.doubles(size), size
        return 0

    cdef void cut(self, Py_ssize_t count, Py_ssize_t items, Py_ssize_t grain) noexcept nogil:
        cdef Py_ssize_t i, first = 0, stop
        self.round.count = count
        for i in range(1, count + 1):
            stop = items if i == count else (items + grain - 1) // grain * i // count * grain
            self.round.parts[i - 1], first = Part(first, stop - first, NULL), stop

    cdef int run(self, Job job, void* context) except -1 nogil:
        cdef Py_ssize_t i, workers = min(self.threads, self.round.count) - 1
        if workers <= 0:
            for i in range(self.round.count):
                job(context, self.round.parts[i])
            return 0
        while self.started < min(workers, self.threads - 1):
            with gil:
                self.start_worker()
        workers = min(workers, self.started)
        self.round.job, self.round.context = job, context
        for i in range(workers):
            self.workers[i].first_part = (i + 1) * self.round.count // (workers + 1)
            PyThread_release_lock(self.workers[i].start)
        work(&self.round, 0)
        for i in range(workers):
            if not PyThread_acquire_lock(self.workers[i].start, NOWAIT_LOCK):
                wait_for(self.workers[i].done)
        for i in range(self.round.count):
            PyThread_release_lock(self.round.claims[i])
        return 0

    cdef int start_worker(self) except -1:
        """One more worker or, if the system has no thread to give, one thread less from now on."""
        cdef Py_ssize_t i
        for i in range(MOST_PARTS):
            if self.round.claims[i] == NULL:
                self.round.claims[i] = new_lock(False)
        cdef Worker* worker = <Worker*> malloc(sizeof(Worker))
        if worker == NULL:
            raise MemoryError
        worker[0] = Worker(&self.round, 0, new_lock(True), new_lock(True))
        if <long> PyThread_start_new_thread(serve, worker) == -1:
            stop_worker(worker)
            self.threads = self.started + 1
        else:
            self.workers[self.started] = worker
            self.started += 1
        return 0


cdef void work(Round* round, Py_ssize_t first) noexcept nogil:
    """Each thread begins where it did last time, so its data may still be in its cache."""
    cdef Py_ssize_t i, number
    for i in range(round.count):
        number = (first + i) % round.count
        if PyThread_acquire_lock(round.claims[number], NOWAIT_LOCK):
            round.job(round.context, round.parts[number])


cdef void serve(void* worker) noexcept nogil:
    cdef Worker* self = <Worker*> worker
    wait_for(self.start)
    while self.round:
        work(self.round, self.first_part)
        PyThread_release_lock(self.done)
        wait_for(self.start)
    stop_worker(self)


cdef void wait_for(PyThread_type_lock lock) noexcept nogil:
    cdef double deadline = monotonic() + SPIN_SECONDS
    while monotonic() < deadline:
        if PyThread_acquire_lock(lock, NOWAIT_LOCK):
            return
    PyThread_acquire_lock(lock, WAIT_LOCK)


cdef PyThread_type_lock new_lock(bint held) except NULL:
    cdef PyThread_type_lock lock = PyThread_allocate_lock()
    if lock == NULL:
        raise MemoryError
    if held:
        PyThread_acquire_lock(lock, WAIT_LOCK)
    return lock


cdef void stop_worker(Worker* worker) noexcept nogil:
    PyThread_free_lock(worker.start)
    PyThread_free_lock(worker.done)
    free(worker)
