from slep._ext.core.layout cimport Moments
from slep._ext.simd.lines cimport Lines


cdef void moments_by_column(Lines columns, Py_ssize_t first, Moments moments) noexcept nogil
cdef void moments_by_row(Lines rows, Py_ssize_t first, Moments moments) noexcept nogil
