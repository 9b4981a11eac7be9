from slep._ext.penalties.cover cimport Group


cdef struct Step:
    # One proximal step. The vectors have an entry for every cell.
    double tau
    double accuracy  # the gap wanted, as a share of Σ r_i‖u_i‖
    const double* u
    double* divisors  # u/x
    double* fixed  # the part of the divisors that no working group makes
    double* stirred  # the last pass in which a group on the cell was not settled
    double* scratch
    Group** working
    double relaxation  # the power to which a Newton step is raised
    double gap
    Py_ssize_t passes


cdef int descend(Step* step, Group** groups, Py_ssize_t count) except -1 nogil
