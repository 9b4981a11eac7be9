# A register of doubles, for sums that a compiler may not reorder by itself. Cython takes it for a
# double, and so does a compiler without vector types.

cdef extern from *:
    """
    /* Sums stay in registers only if a loop is inlined with its constant counts. Left to itself,
       Clang does not, and products for several tasks take twice as long. */
    #if defined(__clang__)
    #undef CYTHON_INLINE
    #define CYTHON_INLINE __inline__ __attribute__((__unused__, __always_inline__))
    #endif
    #if defined(__GNUC__)
    #if defined(__AVX512F__)
    #define SLEP_LANES 8
    #elif defined(__AVX2__)
    #define SLEP_LANES 4
    #else
    #define SLEP_LANES 2
    #endif
    typedef double slep_lanes __attribute__((vector_size(8 * SLEP_LANES), aligned(8), may_alias));
    typedef double slep_four __attribute__((vector_size(32), aligned(8), may_alias));
    typedef double slep_two __attribute__((vector_size(16), aligned(8), may_alias));
    #define slep_prefetch(address) __builtin_prefetch(address, 0, 2)
    #else
    #define slep_prefetch(address)
    #define SLEP_LANES 1
    typedef double slep_lanes, slep_four, slep_two;
    #endif
    """
    ctypedef double Lanes "slep_lanes"
    ctypedef double Four "slep_four"
    ctypedef double Two "slep_two"
    const Py_ssize_t LANES "SLEP_LANES"
    const Lanes ZERO "((slep_lanes){0})"
    # Into the second-level cache. Asking for the next columns while working on these doubled the
    # speed of a pass over memory, to 40 GB/s on one core; into the first level it gained a tenth.
    void prefetch "slep_prefetch"(const void* address) noexcept nogil


cdef inline Lanes load(const double* source) noexcept nogil:
    return (<const Lanes*> source)[0]


cdef inline void store(double* target, Lanes value) noexcept nogil:
    (<Lanes*> target)[0] = value


cdef inline double across(Lanes value) noexcept nogil:
    """The sum of the lanes, folded in half again and again."""
    cdef Four four
    cdef Two two
    if LANES == 1:
        return (<double*> &value)[0]
    two = (<Two*> &value)[0]
    if LANES > 2:
        four = (<Four*> &value)[0] + (<Four*> &value)[1] if LANES == 8 else (<Four*> &value)[0]
        two = (<Two*> &four)[0] + (<Two*> &four)[1]
    return (<double*> &two)[0] + (<double*> &two)[1]
