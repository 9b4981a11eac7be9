"""Products of dense strips with several vectors, in tiles of up to 4 x 4 that stay in registers."""

from slep._ext.simd.lanes cimport prefetch
from slep._ext.simd.singles cimport NOTHING, WIDTH, Singles, across, load, store
from slep._ext.simd.strips cimport Strip

cdef extern from *:
    """
    /* GCC too gives up inlining here, and a tile's sums then leave the registers. */
    #if defined(__GNUC__)
    #undef CYTHON_INLINE
    #define CYTHON_INLINE __inline__ __attribute__((__unused__, __always_inline__))
    #endif
    """

cdef enum:
    SIDE = 4


cdef inline void dot_tile(
    const Strip* strips, Py_ssize_t count, const float** vectors, const float** weights,
    Py_ssize_t k, double* out, Py_ssize_t stride, const Strip* ahead,
) noexcept nogil:
    """For constant `count` and `k`."""
    cdef Singles[SIDE * SIDE] sums
    cdef Singles[SIDE] parts
    cdef Singles entries
    cdef Py_ssize_t c, t, i = 0
    for c in range(count * k):
        sums[c] = NOTHING
    while i < strips[0].size:
        for t in range(k):
            parts[t] = load(vectors[t] + i)
            if weights:
                parts[t] = parts[t] * load(weights[t] + i)
        for c in range(count):
            entries = load(strips[c].values + i)
            if ahead:
                prefetch(ahead[c].values + i)
            for t in range(k):
                sums[c * k + t] += entries * parts[t]
        i += WIDTH
    for c in range(count):
        for t in range(k):
            out[c * stride + t] = across(sums[c * k + t])


cdef inline void dot_band(
    const Strip* strips, Py_ssize_t count, const float** vectors, const float** weights,
    Py_ssize_t k, double* out, Py_ssize_t stride, const Strip* ahead,
) noexcept nogil:
    """For a constant `k`."""
    cdef Py_ssize_t c = 0
    while c + SIDE <= count:
        if ahead:
            dot_tile(strips + c, SIDE, vectors, weights, k, out + c * stride, stride, ahead + c)
        else:
            dot_tile(strips + c, SIDE, vectors, weights, k, out + c * stride, stride, NULL)
        c += SIDE
    for c in range(c, count):
        dot_tile(strips + c, 1, vectors, weights, k, out + c * stride, stride, NULL)


cdef inline void dot_bands(
    const Strip* strips, Py_ssize_t count, const float** vectors, const float** weights,
    Py_ssize_t k, double* out, Py_ssize_t stride, const Strip* ahead,
) noexcept nogil:
    cdef Py_ssize_t t = 0
    cdef const float** own
    while t < k:
        own = weights + t if weights else NULL
        if k - t >= SIDE:
            dot_band(strips, count, vectors + t, own, SIDE, out + t, stride, ahead)
            t += SIDE
        elif k - t >= 2:
            dot_band(strips, count, vectors + t, own, 2, out + t, stride, ahead)
            t += 2
        else:
            dot_band(strips, count, vectors + t, own, 1, out + t, stride, ahead)
            t += 1
        ahead = NULL


cdef void correlate_tiles(
    const Strip* strips, Py_ssize_t count, const float** vectors, const float** weights,
    Py_ssize_t k, double* out, Py_ssize_t stride, const Strip* ahead,
) noexcept nogil:
    """out[c·stride + t] = Σ strips[c]·weights[t]·vectors[t]; NULL stands for weights of 1.

    `ahead` is NULL, or as many strips, which are fetched into cache meanwhile.
    """
    if weights:
        dot_bands(strips, count, vectors, weights, k, out, stride, ahead)
    else:
        dot_bands(strips, count, vectors, NULL, k, out, stride, ahead)


cdef inline void add_tile(
    const float** columns, const double** factors, Py_ssize_t count, Py_ssize_t size,
    float** vectors, Py_ssize_t first, Py_ssize_t k,
) noexcept nogil:
    """To k vectors from `first` on, for constant `count` and `k`."""
    cdef float[SIDE * SIDE] f
    cdef const float* a[SIDE]
    cdef float* u[SIDE]
    cdef Singles[SIDE] entries
    cdef Singles part
    cdef Py_ssize_t c, t, i = 0
    for c in range(count):
        a[c] = columns[c]
        for t in range(k):
            f[c * k + t], u[t] = <float> factors[c][first + t], vectors[first + t]
    while i < size:
        for c in range(count):
            entries[c] = load(a[c] + i)
        for t in range(k):
            part = load(u[t] + i)
            for c in range(count):
                part += f[c * k + t] * entries[c]
            store(u[t] + i, part)
        i += WIDTH


cdef inline void add_band(
    const float** columns, const double** factors, Py_ssize_t count, Py_ssize_t size,
    float** vectors, Py_ssize_t first, Py_ssize_t k,
) noexcept nogil:
    """For a constant `k`."""
    cdef Py_ssize_t c = 0
    while c + SIDE <= count:
        add_tile(columns + c, factors + c, SIDE, size, vectors, first, k)
        c += SIDE
    for c in range(c, count):
        add_tile(columns + c, factors + c, 1, size, vectors, first, k)


cdef void add_tiles(
    const Strip* strips, Py_ssize_t count, const double* factors, float** vectors, Py_ssize_t k
) noexcept nogil:
    """vectors[t] += Σ factors[c·k + t]·strips[c]. Factors that are all 0 cost no reading."""
    cdef const float* columns[4 * SIDE]
    cdef const double* rows[4 * SIDE]
    cdef Py_ssize_t c, t, width, waiting, first = 0, size = strips[0].size
    cdef bint moves
    while first < k:
        width, c = SIDE if k - first >= SIDE else min(k - first, 2), 0
        while c < count:
            waiting = 0
            while c < count and waiting < 4 * SIDE:
                columns[waiting], rows[waiting], moves = strips[c].values, factors + c * k, False
                for t in range(first, first + width):
                    moves |= factors[c * k + t] != 0
                c, waiting = c + 1, waiting + moves
            if width == SIDE:
                add_band(columns, rows, waiting, size, vectors, first, SIDE)
            elif width == 2:
                add_band(columns, rows, waiting, size, vectors, first, 2)
            else:
                add_band(columns, rows, waiting, size, vectors, first, 1)
        first += width
