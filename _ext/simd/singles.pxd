# A register of single-precision numbers, as lanes.pxd has one of doubles.

from slep._ext.simd.lanes cimport LANES  # it also defines SLEP_LANES

cdef extern from *:
    """
    #if defined(__GNUC__)
    typedef float slep_singles __attribute__((vector_size(8 * SLEP_LANES), aligned(4), may_alias));
    typedef float slep_eight_singles __attribute__((vector_size(32), aligned(4), may_alias));
    typedef float slep_four_singles __attribute__((vector_size(16), aligned(4), may_alias));
    #else
    typedef float slep_singles, slep_eight_singles, slep_four_singles;
    #endif
    #define SLEP_SINGLES ((Py_ssize_t) (sizeof(slep_singles) / sizeof(float)))
    static const slep_singles slep_no_singles = {0};
    """
    ctypedef float Singles "slep_singles"
    ctypedef float Eight "slep_eight_singles"
    ctypedef float Four "slep_four_singles"
    const Py_ssize_t WIDTH "SLEP_SINGLES"
    const Singles NOTHING "slep_no_singles"


cdef inline Singles load(const float* source) noexcept nogil:
    return (<const Singles*> source)[0]


cdef inline void store(float* target, Singles value) noexcept nogil:
    (<Singles*> target)[0] = value


cdef inline float across(Singles value) noexcept nogil:
    """The sum of the lanes, folded in half again and again."""
    cdef Eight eight
    cdef Four four
    if LANES == 1:
        return (<float*> &value)[0]
    four = (<Four*> &value)[0]
    if LANES > 2:
        eight = (<Eight*> &value)[0]
        if LANES == 8:
            eight = eight + (<Eight*> &value)[1]
        four = (<Four*> &eight)[0] + (<Four*> &eight)[1]
    cdef const float* sums = <float*> &four
    return (sums[0] + sums[2]) + (sums[1] + sums[3])
