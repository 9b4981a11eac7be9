cdef inline Py_ssize_t padded(Py_ssize_t size, Py_ssize_t multiple) noexcept nogil:
    """The size, rounded up to a multiple."""
    return (size + multiple - 1) // multiple * multiple
