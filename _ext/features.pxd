# A set of features: columns of A, and so rows of the coefficient matrix.

cdef struct Features:
    const Py_ssize_t* index  # ascending; NULL stands for all of them
    Py_ssize_t count


cdef inline Features every_feature(Py_ssize_t n) noexcept nogil:
    cdef Features features
    features.index = NULL
    features.count = n
    return features


cdef inline Py_ssize_t feature(Features features, Py_ssize_t position) noexcept nogil:
    return position if features.index == NULL else features.index[position]
