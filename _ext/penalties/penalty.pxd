from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace


cdef struct Box:
    # Each entry of the n x k loss gradient lies within centre ± radius.
    const double* centre
    const double* radius


cdef struct Pair:
    int upper, lower


cdef struct Face:
    # The points with the same zeros, signs, ties and order of neighbours. Ω is linear on them.
    Py_ssize_t count, pair_count
    int* sets  # by entry: the number of its set of tied magnitudes, or -1 for a zero
    double* slopes  # by set: the derivative of Ω by its magnitude
    Pair* pairs  # the sets whose order matters; at most one pair per edge


cdef class Penalty(Workspace):
    cdef readonly Py_ssize_t n, k
    cdef readonly bint screens, has_faces
    cdef readonly bint is_ball
    cdef readonly double threshold, screen_cost
    cdef Features live
    cdef double* spare_entries

    cdef int restrict(self, Features live) except -1 nogil
    cdef double value(self, const double* x) except? -1 nogil
    cdef int prox(self, double* x, double tau) except -1 nogil
    cdef double dual_norm(self, const double* v) except -1 nogil
    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil
    cdef double* spare(self) except NULL nogil
    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil
    cdef int record(self) except -1 nogil

    cdef Py_ssize_t count_edges(self) except -1 nogil
    cdef int find_face(self, const double* x, Face* face) except -1 nogil

    cdef int lift(self, const double* x, double* t) except -1 nogil
    cdef double lifted_value(self, const double* t) except? -1 nogil
    cdef int lifted_prox(self, double* x, double* t, double tau) except -1 nogil
