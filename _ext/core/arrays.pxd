cdef double* doubles_of(array) except? NULL
cdef Py_ssize_t* indices_of(array) except? NULL
cdef int* ints_of(array) except? NULL
cdef unsigned char* bytes_of(array) except? NULL
