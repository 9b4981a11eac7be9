cdef class Workspace:
    cdef list owned

    cdef void* reserve(self, Py_ssize_t size) except NULL
    cdef double* doubles(self, Py_ssize_t count) except NULL
    cdef Py_ssize_t* integers(self, Py_ssize_t count) except NULL
    cdef double* zeros(self, Py_ssize_t count) except NULL
    cdef double* hold_doubles(self, array) except? NULL
    cdef Py_ssize_t* hold_indices(self, array) except? NULL
    cdef int* hold_ints(self, array) except? NULL
    cdef unsigned char* hold_bytes(self, array) except? NULL
