from libc.math cimport INFINITY, sqrt

from slep._ext.core.workspace cimport Workspace


cdef struct Group:
    const Py_ssize_t* members  # cells
    Py_ssize_t size
    double weight
    double length  # ‖u‖ on the group
    double norm  # the estimate of ‖x‖ on it, kept from one step to the next
    double alone  # what ‖x‖ would be without the other groups, which only shorten it
    double floor  # the least norm
    double claim  # its term in the divisors, tau·weight/norm
    double square, ratio  # ‖x‖² in the step's own unit, and ‖x‖/norm
    double move, reach  # the last change of log(norm), and about the most for the next
    bint is_stirred


cdef class Cover(Workspace):
    cdef Group* groups
    cdef Py_ssize_t count, cells
    cdef Py_ssize_t* cell_of  # by feature
    cdef bint is_chain  # each group is a run of cells, and starts no earlier than the one before
    # Cell c lies in the groups numbered holders[starts[c]:starts[c + 1]]. Listed on first use.
    cdef Py_ssize_t* starts
    cdef Py_ssize_t* holders
    cdef Py_ssize_t* emptied  # a stack of the cells whose groups have yet to hear of it
    cdef double* lost  # by cell: its length before that
    cdef double* room  # by group; Inf if it is out

    cdef Py_ssize_t drop(
        self, Group** groups, Py_ssize_t count, double tau, double* u
    ) except -1 nogil
    cdef int follow_drops(
        self, Group** groups, Py_ssize_t count, double tau, double* u
    ) except -1 nogil
    cdef int list_holders(self) except -1


cdef Cover cover_of(Py_ssize_t n, members, firsts, stops, weights)


cdef inline double length_on(const Group* group, const double* u) noexcept nogil:
    """‖u‖ on the group, for u ≥ 0 of any scale."""
    cdef Py_ssize_t i, size = group.size
    cdef const Py_ssize_t* members = group.members
    cdef double entry, other, summed = u[members[size - 1]] if size & 1 else 0
    cdef double squares = summed * summed
    for i in range(size >> 1):
        entry, other = u[members[2 * i]], u[members[2 * i + 1]]
        summed += entry + other
        squares += entry * entry + other * other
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


cdef inline void add_on(const Group* group, double* u, double value) noexcept nogil:
    cdef const Py_ssize_t* member = group.members
    cdef const Py_ssize_t* stop = member + group.size
    while stop - member >= 4:
        u[member[0]] += value
        u[member[1]] += value
        u[member[2]] += value
        u[member[3]] += value
        member += 4
    while member < stop:
        u[member[0]] += value
        member += 1


cdef inline double sum_on(const Group* group, const double* u) noexcept nogil:
    cdef const Py_ssize_t* member = group.members
    cdef const Py_ssize_t* stop = member + group.size
    cdef double result = 0
    while stop - member >= 4:
        result += (u[member[0]] + u[member[1]]) + (u[member[2]] + u[member[3]])
        member += 4
    while member < stop:
        result += u[member[0]]
        member += 1
    return result
