"""Products with a few columns in single precision, all dense or all sparse."""

from libc.math cimport copysign, fabs, sqrt

from slep._ext.simd.lanes cimport prefetch
from slep._ext.simd.singles cimport NOTHING, WIDTH, Singles, across, load, store


cdef inline void dense_dots(
    const Strip* strips, Py_ssize_t count, const float* u, const float* weights, double* out,
    const Strip* ahead,
) noexcept nogil:
    """For a constant count of at most 5."""
    cdef Singles[5] sums
    cdef Singles part
    cdef Py_ssize_t c, i = 0
    for c in range(count):
        sums[c] = NOTHING
    while i < strips[0].size:
        part = load(u + i) * load(weights + i) if weights else load(u + i)
        for c in range(count):
            sums[c] += load(strips[c].values + i) * part
            prefetch(ahead[c].values + i)
        i += WIDTH
    for c in range(count):
        out[c] = across(sums[c])


cdef inline double dense_dot(Strip strip, const float* u, const float* weights) noexcept nogil:
    cdef Singles first = NOTHING, second = NOTHING, part
    cdef Py_ssize_t i = 0
    while i < strip.size:  # the two sums take turns, which hides the latency of an addition
        part = load(u + i) * load(weights + i) if weights else load(u + i)
        first, second = second, first + load(strip.values + i) * part
        i += WIDTH
    return across(first + second)


cdef inline double sparse_dot(Strip strip, const float* u, const float* weights) noexcept nogil:
    cdef float[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t c, row, p = 0
    while p + 4 <= strip.size:
        for c in range(4):
            row = strip.rows[p + c]
            sums[c] += strip.values[p + c] * (u[row] * weights[row] if weights else u[row])
        p += 4
    for p in range(p, strip.size):
        row = strip.rows[p]
        sums[0] += strip.values[p] * (u[row] * weights[row] if weights else u[row])
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


cdef inline void dots(
    const Strip* strips, Py_ssize_t count, const float* u, const float* weights, double* out,
    const Strip* ahead,
) noexcept nogil:
    cdef Py_ssize_t c = 0
    if strips[0].rows:
        for c in range(count):
            out[c] = sparse_dot(strips[c], u, weights)
        return
    while c + 5 <= count:
        dense_dots(strips + c, 5, u, weights, out + c, ahead + c)
        c += 5
    while c + 2 <= count:
        dense_dots(strips + c, 2, u, weights, out + c, ahead + c)
        c += 2
    if c < count:
        out[c] = dense_dot(strips[c], u, weights)


cdef void correlate_strips(
    const Strip* strips, Py_ssize_t count, const float* u, const float* weights, double* out,
    const Strip* ahead,
) noexcept nogil:
    """out[c] = Σ strips[c]·weights·u, for one or more strips; NULL stands for weights of 1.

    As many strips `ahead` are fetched into cache meanwhile.
    """
    if weights:
        dots(strips, count, u, weights, out, ahead)
    else:
        dots(strips, count, u, NULL, out, ahead)


cdef inline void add_dense(
    const float** columns, const float* factors, Py_ssize_t count, Py_ssize_t size, float* u
) noexcept nogil:
    """For a constant count of at most 5."""
    cdef const float* a[5]
    cdef float[5] f
    cdef Singles part
    cdef Py_ssize_t c, i = 0
    for c in range(count):
        a[c], f[c] = columns[c], factors[c]
    while i < size:
        part = load(u + i)
        for c in range(count):
            part += f[c] * load(a[c] + i)
        store(u + i, part)
        i += WIDTH


cdef inline void add_sparse(Strip strip, float factor, float* u) noexcept nogil:
    cdef Py_ssize_t p
    for p in range(strip.size):
        u[strip.rows[p]] += factor * strip.values[p]


cdef void add_strips(
    const Strip* strips, Py_ssize_t count, const double* factors, float* u
) noexcept nogil:
    """u += Σ factors[c]·strips[c]."""
    cdef const float* columns[5]
    cdef float[5] kept
    cdef Py_ssize_t c, waiting = 0, size = strips[0].size
    cdef float factor
    cdef Strip strip
    for c in range(count):
        factor, strip = <float> factors[c], strips[c]
        if strip.rows:
            if factor:
                add_sparse(strip, factor, u)
            continue
        columns[waiting], kept[waiting] = strip.values, factor
        waiting += factor != 0
        if waiting == 5:
            add_dense(columns, kept, 5, size, u)
            waiting = 0
    while waiting >= 2:
        waiting -= 2
        add_dense(&columns[waiting], &kept[waiting], 2, size, u)
    if waiting:
        add_dense(columns, kept, 1, size, u)


cdef inline double visit_each(
    const Coordinate* coordinates, Py_ssize_t count, Sweep* sweep, const float* weights, double* z,
    double* moves,
) noexcept nogil:
    cdef Sweep state = sweep[0]
    cdef Coordinate own
    cdef Strip ahead
    cdef Py_ssize_t i
    cdef double gain = 0, product, rate, old, new, step
    cdef float factor
    for i in range(count):
        own = coordinates[i]
        if own.strip.rows:
            ahead = coordinates[min(i + 8, count - 1)].strip
            prefetch(ahead.values)
            prefetch(ahead.rows + ahead.size - 1)
            product = sparse_dot(own.strip, state.u, weights)
        else:
            product = dense_dot(own.strip, state.u, weights)
        # Only the last term waits for the visit before.
        old, rate = z[own.place], state.scale * own.unit
        new = (own.curvature - state.ridge) * old - own.gradient - rate * product
        new += rate * own.mean * state.total
        if fabs(new) <= own.cut or (state.nonnegative and new < 0):
            new = 0
        else:
            new = (new - copysign(own.cut, new)) * (1 / own.curvature)
        step, z[own.place] = new - old, new
        moves[own.place] = sqrt(own.curvature) * step
        if step:
            gain += own.curvature * step * step
            state.total += step * (own.unit * own.mean * state.mass)
            factor = <float> (step * own.unit)
            if own.strip.rows:
                add_sparse(own.strip, factor, state.u)
            else:
                add_dense(&own.strip.values, &factor, 1, own.strip.size, state.u)
    sweep.total = state.total
    return gain


cdef double descend_strips(
    const Coordinate* coordinates, Py_ssize_t count, Sweep* sweep, double* z, double* moves
) noexcept nogil:
    """Minimise over each entry of z in turn; return the gain, and note the moves in its metric."""
    if sweep.weights:
        return visit_each(coordinates, count, sweep, sweep.weights, z, moves)
    return visit_each(coordinates, count, sweep, NULL, z, moves)


cdef void mix_singles(
    float* out, const float* vectors, Py_ssize_t size, const double* factors, Py_ssize_t count
) noexcept nogil:
    """out = Σ factors[v]·vectors[v], summed in double precision since the terms cancel."""
    cdef double[PADDING] sums
    cdef Py_ssize_t first, i, v
    for first in range(size // PADDING):
        for i in range(PADDING):
            sums[i] = 0
        for v in range(count):
            for i in range(PADDING):
                sums[i] += factors[v] * vectors[v * size + first * PADDING + i]
        for i in range(PADDING):
            out[first * PADDING + i] = <float> sums[i]
