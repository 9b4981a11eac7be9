"""A column of genotypes at two bits an entry."""


cdef void decode(
    double* out, const unsigned char* codes, Py_ssize_t m, const double* coding
) noexcept nogil:
    """out[i] = coding[code i]. Quarter q of the samples lies in bits 2q and 2q + 1 of the bytes."""
    cdef Py_ssize_t quarter, i, size = (m + 3) // 4
    cdef double zero = coding[0], one = coding[1], two = coding[2], missing = coding[3]
    cdef long long code, low, high
    for quarter in range(4):
        low, high = 1 << 2 * quarter, 2 << 2 * quarter
        for i in range(min(size, m - quarter * size)):
            code = codes[i]
            out[quarter * size + i] = (
                (missing if code & low else two) if code & high else (one if code & low else zero)
            )
