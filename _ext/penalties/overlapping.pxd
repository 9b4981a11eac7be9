from slep._ext.penalties.cover cimport Cover, Group
from slep._ext.penalties.overlapping_norms cimport Norms
from slep._ext.penalties.penalty cimport Penalty


cdef struct Report:
    # Of one proximal step.
    double zeros  # entries that thresholding and screening made 0
    double dropped  # groups that screening made 0
    double gap
    double zero_groups
    double passes


cdef class Overlapping(Penalty):
    cdef readonly double l1
    cdef Norms norms
    cdef double excess  # of the last dual norm over its tau, as a share
    cdef Cover cover
    cdef Group** touched  # the groups with a live member
    cdef Py_ssize_t touched_count
    cdef Group** active
    cdef Py_ssize_t* homes  # the cell of each live feature
    cdef Py_ssize_t* cells  # those with a live feature
    cdef Py_ssize_t cell_count
    # These have an entry for every cell.
    cdef double* lengths  # 0 unless live
    cdef double* kept  # the share that the last step left; 0 unless live
    cdef double* claims
    cdef Report last
    cdef Report* reports
    cdef Py_ssize_t recorded, capacity

    cdef void measure(self, const double* x) noexcept nogil
    cdef int shrink(self, double* x, double cut, double tau, double negligible) except -1 nogil
    cdef Py_ssize_t drop(self, double tau) except -1 nogil
    cdef double split_bound(self, const double* v, double tau) except -1 nogil
    cdef int shrink_lengths(self, double tau, double negligible) except -1 nogil
