"""Solve with the Laplacian of a small dense graph, such as the Hessian of class intercepts."""

from slep._ext.simd.vectors cimport add_scaled, total


cdef void factor_laplacian(double* links, Py_ssize_t k) noexcept nogil:
    """Eliminate the nodes in turn from a k x k matrix that has -links above its diagonal.

    Its rows sum to 0, so each pivot is a sum and nothing cancels (Grassmann, Taksar and Heyman,
    1985). The pivots go on the diagonal.
    """
    cdef Py_ssize_t task, other
    cdef double* row
    for task in range(k - 1):
        row = links + task * k
        row[task] = max(total(row + task + 1, k - task - 1), 1e-300)
        for other in range(task + 1, k - 1):
            add_scaled(
                links + other * (k + 1) + 1, links + other * (k + 1) + 1, row[other] / row[task],
                row + other + 1, k - other - 1,
            )


cdef void solve_laplacian(const double* links, double* x, Py_ssize_t k) noexcept nogil:
    """In place, for a right side that sums to 0. The last node stays at 0."""
    cdef Py_ssize_t task, other
    cdef const double* row
    for task in range(k - 1):
        row = links + task * k
        x[task] /= row[task]
        for other in range(task + 1, k - 1):
            x[other] += row[other] * x[task]
    x[k - 1] = 0
    for task in range(k - 2, -1, -1):
        row = links + task * k
        for other in range(task + 1, k - 1):
            x[task] += row[other] / row[task] * x[other]
