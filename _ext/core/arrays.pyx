"""The data of an array that came from Python, checked for its type and for C order.

None gives NULL. A failure is a mistake in slep, since users' arguments were converted before.
"""

cimport numpy as cnp

cnp.import_array()


cdef double* doubles_of(array) except? NULL:
    return <double*> data_of(array, cnp.NPY_DOUBLE)


cdef Py_ssize_t* indices_of(array) except? NULL:
    return <Py_ssize_t*> data_of(array, cnp.NPY_INTP)


cdef int* ints_of(array) except? NULL:
    return <int*> data_of(array, cnp.NPY_INT)


cdef unsigned char* bytes_of(array) except? NULL:
    """Of unsigned bytes or of booleans."""
    cdef bint is_boolean = cnp.PyArray_Check(array) and cnp.PyArray_TYPE(array) == cnp.NPY_BOOL
    return <unsigned char*> data_of(array, cnp.NPY_BOOL if is_boolean else cnp.NPY_UINT8)


cdef inline void* data_of(array, int kind) except? NULL:
    if array is None:
        return NULL
    if not cnp.PyArray_Check(array):
        raise TypeError(f"compiled code needs an array, but got {type(array).__name__}")
    cdef int given = cnp.PyArray_TYPE(array)
    if not (
        (given == kind or cnp.PyArray_EquivTypenums(given, kind))
        and cnp.PyArray_ISNOTSWAPPED(array)
    ):
        raise TypeError(
            f"compiled code needs {cnp.PyArray_DescrFromType(kind)}, but got {array.dtype}"
        )
    if not cnp.PyArray_IS_C_CONTIGUOUS(array):
        raise TypeError(f"compiled code needs C order, but got the strides {array.strides}")
    return cnp.PyArray_DATA(array)
