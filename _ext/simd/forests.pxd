cdef struct Forest:
    # Nested groups of coordinates. Children come before their parents, and the number `nodes`
    # stands for no node.
    Py_ssize_t nodes
    int* parents
    double* weights
    # Run r is the coordinates starts[r] to starts[r + 1]; owners[r] is the least node around them.
    Py_ssize_t runs
    Py_ssize_t* starts
    int* owners


cdef enum:
    BATCH = 32  # the vectors that go through a forest together


cdef void forest_prox(
    const Forest* forest, double* x, Py_ssize_t count, double tau, double* scratch
) noexcept nogil
cdef double forest_value(
    const Forest* forest, const double* x, Py_ssize_t count, double* scratch
) noexcept nogil
