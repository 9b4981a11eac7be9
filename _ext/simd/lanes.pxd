# A register of doubles, for sums that a compiler may not reorder by itself. Cython takes it for a
# double, and so does a compiler without vector types.

cdef extern from *:
    """
    #if defined(__GNUC__)
    #if defined(__AVX512F__)
    #define SLEP_LANES 8
    #elif defined(__AVX2__)
    #define SLEP_LANES 4
    #else
    #define SLEP_LANES 2
    #endif
    typedef double slep_lanes __attribute__((vector_size(8 * SLEP_LANES), aligned(8), may_alias));
    #else
    #define SLEP_LANES 1
    typedef double slep_lanes;
    #endif
    static const slep_lanes slep_zero = {0};
    """
    ctypedef double Lanes "slep_lanes"
    const Py_ssize_t LANES "SLEP_LANES"
    const Lanes ZERO "slep_zero"


cdef inline Lanes load(const double* source) noexcept nogil:
    return (<const Lanes*> source)[0]


cdef inline void store(double* target, Lanes value) noexcept nogil:
    (<Lanes*> target)[0] = value


cdef inline double across(Lanes value) noexcept nogil:
    """The sum of the lanes."""
    cdef double* entries = <double*> &value
    cdef double total = 0
    cdef Py_ssize_t lane
    for lane in range(LANES):
        total += entries[lane]
    return total
