from libc.math cimport INFINITY, sqrt


cdef struct Group:
    const Py_ssize_t* members
    Py_ssize_t size
    double weight
    double length  # ‖u‖ on the group
    double norm  # the estimate of ‖x‖ on it, kept from one step to the next
    double norm_before
    double streak  # the passes for which the estimate has moved one way


cdef struct Step:
    # One proximal step. The vectors have an entry for every feature.
    double tau
    double accuracy  # the gap wanted, as a share of Σ r_i‖u_i‖
    const double* u
    double* divisors  # u/x
    double* scratch
    double relaxation  # the power to which a Newton step is raised
    double gap
    Py_ssize_t passes


cdef int descend(Step* step, Group** groups, Py_ssize_t count) except -1 nogil


cdef inline double length_on(const Group* group, const double* u) noexcept nogil:
    """‖u‖ on the group, for u ≥ 0 of any scale."""
    cdef double entry, summed = 0, squares = 0
    cdef Py_ssize_t i
    for i in range(group.size):
        entry = u[group.members[i]]
        summed += entry
        squares += entry * entry
    if 1e-280 < squares < INFINITY or summed == 0 or summed == INFINITY:
        return sqrt(squares)
    squares = 0
    for i in range(group.size):
        entry = u[group.members[i]] / summed
        squares += entry * entry
    return summed * sqrt(squares)


cdef inline void fill_on(const Group* group, double* u, double value) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(group.size):
        u[group.members[i]] = value
