# How a matrix of m rows and coefficients of k columns make a prediction, and how its columns lie.

cdef struct Layout:
    # Column l of the coefficients predicts entries starts[l] to starts[l + 1].
    Py_ssize_t k
    const Py_ssize_t* starts
    bint shared  # every column predicts with all m rows; if not, with its own block of rows


cdef struct Rows:
    Py_ssize_t first
    Py_ssize_t count


cdef struct Column:
    const double* values
    const int* rows  # ascending; NULL when all m values are stored
    Py_ssize_t size


cdef struct Moments:
    # Over some rows i, sums_j = Σ factors_i·A_ij and squares_j = Σ weights_i·A_ij².
    const double* factors
    const double* weights
    Py_ssize_t first, count  # of the columns; all of them, unless they lie in place
    double* sums
    double* squares


cdef inline Rows rows_of(Layout layout, Py_ssize_t task) noexcept nogil:
    cdef Rows rows
    rows.first = 0 if layout.shared else layout.starts[task]
    rows.count = layout.starts[task + 1] - layout.starts[task]
    return rows
