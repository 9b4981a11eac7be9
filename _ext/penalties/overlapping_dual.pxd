from libc.math cimport sqrt


cdef struct Group:
    const Py_ssize_t* members
    Py_ssize_t size
    double weight
    double share  # 1 over the most often that the group lists one feature
    double* direction  # its dual vector over its radius, kept from one call to the next
    double* before  # the same a sweep ago
    double length  # ‖u‖ on the group


cdef struct Outcome:
    double gap
    Py_ssize_t passes


cdef inline double length_on(const Group* group, const double* u) noexcept nogil:
    cdef double squares = 0
    cdef Py_ssize_t i
    for i in range(group.size):
        squares += u[group.members[i]] * u[group.members[i]]
    return sqrt(squares)


cdef inline void clear_on(const Group* group, double* u) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(group.size):
        u[group.members[i]] = 0


cdef int descend(
    Group** groups, Py_ssize_t count, double tau, const double* u, double* residual,
    Outcome* outcome
) except -1 nogil
