"""Both products with a sparse matrix in one pass: AᵀA·X = Σ_i a_i·(a_iᵀX)."""

from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, load, store


cdef void add_normal_product(double* out, Rows a, const double* x, Py_ssize_t k) noexcept nogil:
    """out += AᵀA·x, where out and x are in C order and k, their width, is 1 or 8."""
    cdef Py_ssize_t i, p, block, column
    cdef double single
    cdef Lanes fitted
    cdef double* target
    for i in range(a.count):
        if k == 1:
            single = 0
            for p in range(a.starts[i], a.starts[i + 1]):
                single += a.entries[p] * x[a.index[p]]
            for p in range(a.starts[i], a.starts[i + 1]):
                out[a.index[p]] += a.entries[p] * single
            continue
        for block in range(8 // LANES):
            fitted, column = ZERO, block * LANES
            for p in range(a.starts[i], a.starts[i + 1]):
                fitted += a.entries[p] * load(x + a.index[p] * 8 + column)
            for p in range(a.starts[i], a.starts[i + 1]):
                target = out + a.index[p] * 8 + column
                store(target, load(target) + a.entries[p] * fitted)
