"""Memory that lives as long as the object that asked for it."""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_AsString, PyBytes_FromStringAndSize
from libc.string cimport memset

from slep._ext.core.arrays cimport bytes_of, doubles_of, indices_of, ints_of
from slep._ext.tuning cimport SMALL_BLOCK_BYTES

cnp.import_array()

cdef extern from *:
    """
    #ifndef SLEP_CHECKED
    #define SLEP_CHECKED 0
    #endif
    """
    const bint SLEP_CHECKED


cdef class Workspace:
    """The base of objects that take their memory once, so that their loops allocate nothing."""

    def __cinit__(self):
        self.owned = []

    cdef void* reserve(self, Py_ssize_t size) except NULL:
        """Uninitialised bytes, aligned to a cache line. NumPy asks for huge pages if it can."""
        cdef cnp.npy_intp padded = size + 64
        cdef size_t address
        if SLEP_CHECKED:  # padding would hide a small overrun from AddressSanitizer
            return self.hold_bytes(cnp.PyArray_EMPTY(1, <cnp.npy_intp*> &size, cnp.NPY_UINT8, 0))
        if padded < SMALL_BLOCK_BYTES:
            block = PyBytes_FromStringAndSize(NULL, padded)
            self.owned.append(block)
            address = <size_t> PyBytes_AsString(block)
        else:
            address = <size_t> self.hold_bytes(cnp.PyArray_EMPTY(1, &padded, cnp.NPY_UINT8, 0))
        return <void*> ((address + 63) // 64 * 64)

    cdef double* doubles(self, Py_ssize_t count) except NULL:
        return <double*> self.reserve(count * sizeof(double))

    cdef Py_ssize_t* integers(self, Py_ssize_t count) except NULL:
        return <Py_ssize_t*> self.reserve(count * sizeof(Py_ssize_t))

    cdef double* zeros(self, Py_ssize_t count) except NULL:
        return <double*> memset(self.doubles(count), 0, count * sizeof(double))

    # The checked data of an array in C order, which is kept alive; NULL for None.

    cdef double* hold_doubles(self, array) except? NULL:
        self.owned.append(array)
        return doubles_of(array)

    cdef Py_ssize_t* hold_indices(self, array) except? NULL:
        self.owned.append(array)
        return indices_of(array)

    cdef int* hold_ints(self, array) except? NULL:
        self.owned.append(array)
        return ints_of(array)

    cdef unsigned char* hold_bytes(self, array) except? NULL:
        self.owned.append(array)
        return bytes_of(array)
