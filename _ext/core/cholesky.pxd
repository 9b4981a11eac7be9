from slep._ext.core.workspace cimport Workspace


cdef class SubsetCholesky(Workspace):
    cdef const double* matrix
    cdef int n, stride, count
    cdef Py_ssize_t* members
    cdef double* factor
    cdef double* spare

    cdef bint reset(self, const double* weights) noexcept nogil
    cdef bint append(self, Py_ssize_t member) noexcept nogil
    cdef void remove(self, int position) noexcept nogil
    cdef void solve(self, double* vector) noexcept nogil
