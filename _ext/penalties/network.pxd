from slep._ext.core.workspace cimport Workspace


cdef class Network(Workspace):
    cdef Py_ssize_t nodes, arcs, node_room, arc_room
    cdef bint counting
    cdef double widest, due

    # The arcs out of node v are starts[v] to starts[v + 1]; `partners` are their reverses.
    cdef int* starts
    cdef int* heads
    cdef int* partners
    cdef double* capacities
    cdef double* flows

    cdef double* excess
    cdef double* levels
    cdef int* order
    cdef int* stops
    cdef int* depths
    cdef int* cursors
    cdef int* queue

    cdef int begin(self, Py_ssize_t nodes) except -1 nogil
    cdef void link(self, int a, int b, double capacity) noexcept nogil
    cdef int allocate(self) except -1 nogil

    cdef void resume(self, double scale) noexcept nogil
    cdef Py_ssize_t cut(self, Py_ssize_t first, Py_ssize_t stop) except -1 nogil
    cdef int denoise(self) except -1 nogil

    cdef bint push(self, Py_ssize_t count, Py_ssize_t size) noexcept nogil
    cdef Py_ssize_t measure_depths(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    cdef Py_ssize_t search(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    cdef void separate(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    cdef void centre(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    cdef void route_on_forest(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
    cdef void span(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil
