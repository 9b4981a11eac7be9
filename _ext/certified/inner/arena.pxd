from slep._ext.core.padding cimport padded
from slep._ext.core.workspace cimport Workspace


cdef class Arena(Workspace):
    cdef char* memory
    cdef Py_ssize_t capacity, used, earlier

    cdef bint make_room(self, Py_ssize_t more, Py_ssize_t afresh) except -1 nogil
    cdef bint extend(self, Py_ssize_t more, Py_ssize_t afresh) except -1 nogil
    cdef int reset(self, Py_ssize_t room) except -1 nogil
    cdef void* take_all(self, Py_ssize_t size) except NULL nogil
    cdef void* take(self, Py_ssize_t size) noexcept nogil


cdef inline Py_ssize_t in_lines(Py_ssize_t size) noexcept nogil:
    """Bytes, rounded up to whole cache lines."""
    return padded(size, 64)
