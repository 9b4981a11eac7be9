"""The spectrum of a symmetric matrix, without the GIL, which SciPy's own call holds throughout."""

cimport numpy as cnp
from scipy.linalg.cython_lapack cimport dsyevd

from slep._ext.core.arrays cimport doubles_of, ints_of

import numpy as np

cnp.import_array()


def eigh_in_place(cnp.ndarray A not None):
    """As numpy.linalg.eigh, in two copies less. A is in C order, and is spoilt."""
    cdef Py_ssize_t room = 2 * len(A) * len(A) + 6 * len(A) + 1
    if room >= 2**31:  # NumPy's LAPACK counts in 64 bits
        return np.linalg.eigh(A)
    cdef int status, n = len(A), size = room, integer_size = 5 * n + 3
    values, work, integers = np.empty(n), np.empty(size), np.empty(integer_size, np.intc)
    cdef double* matrix = doubles_of(A)
    cdef double* spectrum = doubles_of(values)
    cdef double* scratch = doubles_of(work)
    cdef int* indices = ints_of(integers)
    with nogil:
        dsyevd(
            b"V", b"L", &n, matrix, &n, spectrum, scratch, &size, indices, &integer_size, &status
        )
    if status:
        raise np.linalg.LinAlgError("the eigenvalues did not converge")
    return values, A.T
