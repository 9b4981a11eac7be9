"""Turn what users pass into checked arrays and numbers, or raise a ValueError that names it.

This is compiled because scripts call kernels on a handful of entries thousands of times, and the
same checks in NumPy cost several times the kernel. A result may share memory with its argument.
"""

cimport numpy as cnp
from libc.math cimport floor, isfinite

from slep._ext.simd.vectors cimport all_finite

import numpy as np

cnp.import_array()

cdef double LARGEST_COUNT = 2.0 ** 53


cpdef cnp.ndarray real_array(value, str name):
    """An array of doubles in the shape and memory order given. It may hold NaN or Inf."""
    cdef cnp.ndarray array
    if cnp.PyArray_CheckExact(value):
        array = <cnp.ndarray> value
        if cnp.PyArray_TYPE(array) == cnp.NPY_DOUBLE and cnp.PyArray_ISBEHAVED_RO(array):
            return array
    elif hasattr(value, "toarray"):
        value = value.toarray()
    elif isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill them in or leave those samples out")
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O":
            array = np.array(array.tolist())
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind == "c":
        raise ValueError(f"{name} is complex; only real data is supported")
    if array.dtype.kind not in "biuf":
        if array.ndim and array.dtype.kind in "OU":
            for entry in np.asarray(value, object).flat:
                if isinstance(entry, str):
                    raise ValueError(f"{name} must be numeric, but holds the text {entry!r:.60}")
        raise ValueError(f"{name} must be numeric, but is {type(value).__name__} {value!r:.60}")
    return np.require(array, np.float64, "A")


cdef cnp.ndarray finite(cnp.ndarray array, str name):
    if not cnp.PyArray_IS_C_CONTIGUOUS(array):
        array = cnp.PyArray_GETCONTIGUOUS(array)
    if not all_finite(<double*> cnp.PyArray_DATA(array), cnp.PyArray_SIZE(array)):
        raise ValueError(f"{name} holds NaN or Inf; every entry must be finite")
    return array


cpdef cnp.ndarray finite_array(value, str name):
    """A C-ordered array of finite doubles in the shape given."""
    return finite(real_array(value, name), name)


cdef cnp.ndarray flat(cnp.ndarray array, str name):
    """The entries of a row, a column or a scalar, in one dimension."""
    cdef Py_ssize_t axis, size = cnp.PyArray_SIZE(array)
    if array.ndim == 1:
        return array
    for axis in range(array.ndim):
        if size and array.shape[axis] != 1 and array.shape[axis] != size:
            raise ValueError(f"{name} has shape {np.shape(array)}; it must be a row or a column")
    return cnp.PyArray_Ravel(array, cnp.NPY_CORDER)


cpdef cnp.ndarray vector(value, str name, Py_ssize_t length=-1, str one_per="entry"):
    """A row or a column of finite numbers as a 1-D array, of `length` entries if that is given."""
    cdef cnp.ndarray array = flat(real_array(value, name), name)
    if 0 <= length != array.shape[0]:
        raise ValueError(
            f"{name} has {array.shape[0]} entries; it needs {length}, one per {one_per}"
        )
    return finite(array, name)


cpdef cnp.ndarray leading(value, str name, Py_ssize_t n):
    """The first n entries of a vector, which must be finite; the rest is not read."""
    cdef cnp.ndarray array = flat(real_array(value, name), name)
    if n > array.shape[0]:
        raise ValueError(f"{name} has {array.shape[0]} entries, fewer than the {n} asked for")
    return finite(array if n == array.shape[0] else array[:n], name)


cpdef cnp.ndarray leading_matrix(value, str name, Py_ssize_t n, Py_ssize_t k):
    """The first k columns of a matrix of n rows, or of a vector read column by column; C order."""
    cdef cnp.ndarray array = real_array(value, name)
    if array.ndim == 2 and array.shape[0] == n and array.shape[1] >= k:
        return finite(array if array.shape[1] == k else array[:, :k], name)
    size = array.size
    if size < <object> n * k or (size > 1 and size not in np.shape(array)):
        raise ValueError(
            f"{name} has shape {np.shape(array)}; it needs {n} rows and at least {k} columns"
        )
    return finite(array.ravel()[:n * k].reshape(k, n).T, name)


cpdef double number(value, str name) except? -1:
    """One number, which may be infinite but not NaN."""
    cdef double result
    cdef cnp.ndarray array
    if isinstance(value, (float, int)):
        try:
            result = value
        except OverflowError:
            raise ValueError(f"{name} is too large; it must be below 1e308") from None
    else:
        array = real_array(value, name)
        if cnp.PyArray_SIZE(array) != 1:
            raise ValueError(f"{name} has {array.size} entries; it must be one number")
        result = (<double*> cnp.PyArray_DATA(array))[0]
    if result != result:
        raise ValueError(f"{name} is NaN; it must be a number")
    return result


cpdef double scalar(value, str name) except? -1:
    """One finite number."""
    cdef double result = number(value, name)
    if not isfinite(result):
        raise ValueError(f"{name} is {result}; it must be finite")
    return result


cpdef double nonnegative(value, str name) except -1:
    """One finite number that is at least 0."""
    cdef double result = scalar(value, name)
    if result < 0:
        raise ValueError(f"{name} is {result:g}; it must be at least 0")
    return result


def positive(value, str name):
    """One finite number that is above 0."""
    cdef double result = scalar(value, name)
    if result <= 0:
        raise ValueError(f"{name} is {result:g}; it must be above 0")
    return result


def fraction(value, str name, double most=1):
    """One number from 0 to `most`."""
    cdef double result = nonnegative(value, name)
    if result > most:
        raise ValueError(f"{name} is {result:g}; it must be from 0 to {most:g}")
    return result


def choice(value, str name, choices):
    """One of two or more strings."""
    if not isinstance(value, str) or value not in choices:
        *others, last = [f'"{own}"' for own in choices]
        raise ValueError(f"{name} is {value!r:.60}; it must be {', '.join(others)} or {last}")
    return value


def switch(value, str name):
    """True or False, which may be given as 1 or 0. Any text would count as true."""
    if not isinstance(value, (int, np.bool_, np.integer)) or value not in (0, 1):
        raise ValueError(f"{name} is {value!r:.60}; it must be True or False")
    return bool(value)


cpdef Py_ssize_t count(value, str name, Py_ssize_t least=0) except -1:
    """A whole number, as an integer or a float, that is at least `least`."""
    cdef double result = scalar(value, name)
    if not (least <= result <= LARGEST_COUNT and result == floor(result)):
        raise ValueError(f"{name} is {result:g}; it must be a whole number of at least {least}")
    return <Py_ssize_t> result


cpdef cnp.ndarray indices(value, str name, Py_ssize_t low, Py_ssize_t high, Py_ssize_t base=0):
    """A vector of whole numbers from low to high, less `base`, as a new array of intp."""
    cdef cnp.ndarray given = vector(value, name)
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, given.shape, cnp.NPY_INTP, 0)
    cdef const double* source = <double*> cnp.PyArray_DATA(given)
    cdef Py_ssize_t* target = <Py_ssize_t*> cnp.PyArray_DATA(result)
    cdef Py_ssize_t i
    for i in range(given.shape[0]):
        if not (low <= source[i] <= high and source[i] == <Py_ssize_t> source[i]):
            raise ValueError(
                f"{name} holds {source[i]:.15g}; its entries must be whole numbers "
                f"from {low} to {high}"
            )
        target[i] = <Py_ssize_t> source[i] - base
    return result


cpdef cnp.ndarray boundaries(value, str name, Py_ssize_t end):
    """Offsets that cut range(end) into blocks: from 0 to end and never decreasing, as intp."""
    cdef cnp.ndarray result = indices(value, name, 0, end)
    cdef const Py_ssize_t* cuts = <Py_ssize_t*> cnp.PyArray_DATA(result)
    cdef Py_ssize_t i, last = result.shape[0] - 1
    if last < 1 or cuts[0] != 0 or cuts[last] != end:
        raise ValueError(
            f"{name} is {np.array2string(result, threshold=8)}; it needs two or more "
            f"boundaries, the first 0 and the last {end}"
        )
    for i in range(last):
        if cuts[i + 1] < cuts[i]:
            raise ValueError(f"{name} falls from {cuts[i]} to {cuts[i + 1]}; it must not decrease")
    return result


cpdef cnp.ndarray shaped_like(cnp.ndarray result, given):
    """A 1-D result as a column if the vector it came from had two dimensions."""
    cdef int dimensions = (
        (<cnp.ndarray> given).ndim if cnp.PyArray_Check(given) else np.ndim(given)
    )
    return result[:, None] if dimensions > 1 else result
