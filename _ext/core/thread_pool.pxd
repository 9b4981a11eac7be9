from cpython.pythread cimport PyThread_type_lock

from slep._ext.core.workspace cimport Workspace


cdef enum:
    MOST_PARTS = 8


cdef struct Part:
    # Some of a job's items, and memory that no other part uses.
    Py_ssize_t first, count
    double* own


ctypedef int (*Job)(void* context, Part part) except -1 nogil


cdef struct Round:
    Job job
    void* context
    Py_ssize_t count
    Part[MOST_PARTS] parts
    PyThread_type_lock[MOST_PARTS] claims


cdef struct Worker:
    Round* round  # NULL stops it
    Py_ssize_t first_part
    PyThread_type_lock start, done


cdef class ThreadPool(Workspace):
    cdef readonly Py_ssize_t threads, started
    cdef Round round
    cdef Worker* workers[MOST_PARTS]
    cdef double* memory
    cdef Py_ssize_t capacity

    cdef int divide(
        self, Job job, void* context, Py_ssize_t items, Py_ssize_t grain, double cost,
        Py_ssize_t own=*,
    ) except -1 nogil
    cdef int add_up(
        self, Job job, void* context, Py_ssize_t items, double cost, double* out, Py_ssize_t size
    ) except -1 nogil

    cdef Py_ssize_t count_parts(self, Py_ssize_t most, double cost) noexcept nogil
    cdef int reserve_own(self, Py_ssize_t size) except -1 nogil
    cdef void cut(self, Py_ssize_t count, Py_ssize_t items, Py_ssize_t grain) noexcept nogil
    cdef int run(self, Job job, void* context) except -1 nogil
    cdef int start_worker(self) except -1
