cpdef double longest_move(double largest) noexcept nogil
cpdef double orthogonal_cosine(Py_ssize_t length) noexcept nogil
