"""The Lq norms of consecutive groups, and the proximal point of their weighted sum for q > 1.

With a = |v|, N = ‖x‖_q and u = |x|/N on a group, that point solves

    N·u_i + rho·u_i^(q-1) = a_i,    Σ u_i^q = 1.

Newton's method runs on all these equations at once, in log u_i. The first kind is convex in
(log N, log u_i), so each step leaves u_i above its root, from where the method is safe. N moves,
within a bracket, only when the u_i are good enough to tell on which side of the root it lies.
"""

from libc.math cimport INFINITY, fabs, pow, sqrt

from slep._ext.simd.elementary cimport exp_of_minus, log_of
from slep._ext.simd.forests cimport Forest
from slep._ext.simd.tiles cimport (
    SHORT, WIDTH, Tile, first_tile, load_next, normalise, pool, scale_groups, size_of
)
from slep._ext.simd.vectors cimport absolute_sum, largest_magnitude

cdef Py_ssize_t MOST_PASSES = 1000


cdef struct Row:
    double[WIDTH] log_a, log_u
    double[WIDTH] slope  # -d log u_i / d log N


cdef struct Systems:
    # By lane, in units of the group's largest entry.
    double[WIDTH] rho, log_rho, norm, log_norm
    double[WIDTH] low, high  # the bracket of N, which is empty once N is found
    double[WIDTH] change  # the last one of log N
    double[WIDTH] powers  # Σ u_i^q after the step in u
    double[WIDTH] rate  # -d powers / d log N, over q
    double[WIDTH] doubt  # a bound on the error left in powers and in x
    double[WIDTH] enough  # the doubt that is rounding


cdef void block_norms(
    const Forest* blocks, const double* x, double q, double* norms, double* scratch
) noexcept nogil:
    """‖x_g‖_q of every group, for q from 1 to Inf, without overflow or underflow."""
    cdef Tile tile = first_tile(scratch)
    cdef double[WIDTH] units, relative
    cdef Py_ssize_t g, lane
    for g in range(blocks.runs):
        norms[g] = plain_norm(x + blocks.starts[g], size_of(blocks, g), q == 1)
    while 1 < q < INFINITY and load_next(&tile, blocks, x, norms):
        normalise(&tile, units)
        tile_norms(&tile, q, relative)
        for lane in range(tile.count):
            norms[tile.groups[lane]] = units[lane] * relative[lane]


cdef inline double plain_norm(const double* x, Py_ssize_t size, bint is_sum) noexcept nogil:
    cdef double result = 0
    cdef Py_ssize_t i
    if size > SHORT:
        return absolute_sum(x, size) if is_sum else largest_magnitude(x, size)
    for i in range(size):
        result = result + fabs(x[i]) if is_sum else max(result, fabs(x[i]))
    return result


cdef inline void tile_norms(const Tile* tile, double q, double* norms) noexcept nogil:
    """Of a normalised tile."""
    cdef Py_ssize_t row, lane
    cdef const double* a
    for lane in range(WIDTH):
        norms[lane] = 0
    for row in range(tile.rows):
        a = tile.entries + row * WIDTH
        # The commonest q, and its dual exponent, need no logarithm.
        if q == 3:
            for lane in range(tile.width):
                norms[lane] += a[lane] * a[lane] * a[lane]
        elif q == 1.5:
            for lane in range(tile.width):
                norms[lane] += a[lane] * sqrt(a[lane])
        else:
            for lane in range(tile.width):
                norms[lane] += exp_of_minus(-q * log_of(a[lane]))
    pool(tile, norms)
    for lane in range(tile.width):
        norms[lane] = exp_of_minus(-log_of(norms[lane]) / q)


cdef double maximum_prox(
    const Forest* blocks, double* x, double tau, const double* duals, double* scratch
) noexcept nogil:
    """As `power_prox` for q = Inf. Returns the level at which the last group is clipped."""
    cdef Tile tile = first_tile(scratch)
    cdef double[WIDTH] rho, levels
    cdef double level = 0
    cdef Py_ssize_t lane, i, g
    while load_next(&tile, blocks, x, duals):
        for lane in range(tile.width):
            rho[lane], levels[lane] = tau * blocks.weights[tile.groups[lane]], 0
        while raise_levels(&tile, rho, levels):
            pass
        for lane in range(tile.count):
            g, level = tile.groups[lane], levels[lane]
            for i in range(blocks.starts[g], blocks.starts[g + 1]):
                x[i] = max(-level, min(x[i], level))
    return level


cdef inline bint raise_levels(const Tile* tile, const double* rho, double* levels) noexcept nogil:
    """Newton's step from below on Σ max(a_i - level, 0) = rho. False if no level rose."""
    cdef double[WIDTH] sums, counts
    cdef double a, level
    cdef Py_ssize_t row, lane, risen = 0
    for lane in range(WIDTH):
        sums[lane] = counts[lane] = 0
    for row in range(tile.rows):
        for lane in range(tile.width):
            a = tile.entries[row * WIDTH + lane]
            sums[lane] += a if a > levels[lane] else 0.
            counts[lane] += 1. if a > levels[lane] else 0.
    pool(tile, sums)
    pool(tile, counts)
    for lane in range(tile.width):
        level = (sums[lane] - rho[lane]) / counts[lane]
        risen += level > levels[lane]
        levels[lane] = level if level > levels[lane] else levels[lane]
    return risen > 0


cdef double power_prox(
    const Forest* blocks, double* x, double tau, double q, const double* duals, double* scratch
) noexcept nogil:
    """Take the step of rho = tau·weight on the groups whose entry of `duals` is not 0.

    That entry is the dual norm, which exceeds rho > 0. Returns rho·N^(1-q) of the last such group.
    """
    cdef Tile tile = first_tile(scratch)
    cdef Systems s
    cdef Row* rows
    cdef double[WIDTH] units
    cdef double rho = 0, norm = 1
    cdef Py_ssize_t row, lane, g
    while load_next(&tile, blocks, x, duals):
        rows = <Row*> (scratch + tile.rows * WIDTH)
        normalise(&tile, units)
        tile_norms(&tile, q, s.high)
        for lane in range(tile.width):
            g = tile.groups[lane]
            rho = tau * blocks.weights[g]
            s.rho[lane], s.enough[lane] = rho, 1e-16 * size_of(blocks, g)
            # This N is exact for q = 2, for equal entries, and for a rho that moves no digit of v.
            s.norm[lane] = (1 - rho / duals[g]) * s.high[lane]
        for lane in range(tile.width):
            s.rho[lane] = max(s.rho[lane] / units[lane], 1e-100)
        solve(&s, &tile, rows, q)
        for row in range(tile.rows):
            for lane in range(tile.width):
                tile.entries[row * WIDTH + lane] = exp_of_minus(
                    max(rows[row].log_a[lane] - rows[row].log_u[lane] - s.log_norm[lane], 0.)
                )
        scale_groups(&tile, blocks, x)
        norm = s.norm[tile.width - 1] * units[tile.width - 1]
    return rho * pow(norm, 1 - q)


cdef inline void solve(Systems* s, const Tile* tile, Row* rows, double q) noexcept nogil:
    cdef Py_ssize_t row, lane, _
    cdef bint is_open = True
    for lane in range(tile.width):
        s.log_rho[lane], s.log_norm[lane] = log_of(s.rho[lane]), log_of(s.norm[lane])
        s.low[lane] = s.change[lane] = 0
    for row in range(tile.rows):
        for lane in range(tile.width):
            rows[row].log_a[lane] = log_of(tile.entries[row * WIDTH + lane])
            rows[row].log_u[lane], rows[row].slope[lane] = 1e300, 0
    for _ in range(MOST_PASSES):
        follow_norms(s, tile, rows, q)
        if not is_open:
            return
        newton_pass(s, tile, rows, q)
        is_open = move_norms(s, tile, q)


cdef inline bint move_norms(Systems* s, const Tile* tile, double q) noexcept nogil:
    """Newton's step on 1/‖u‖_q = 1, which is nearly linear in N. False if every N is found.

    The compiler vectorises these loops only while they are apart, and choose between numbers.
    """
    cdef double[WIDTH] steps
    cdef double norm, low, high, root, step, error, log_norm
    cdef Py_ssize_t lane, unfinished = 0
    for lane in range(tile.width):
        root = log_of(s.powers[lane]) * (1 / q)
        root = root * (1 + root / 2) if fabs(root) < 1e-5 else exp_of_minus(-root) - 1
        steps[lane] = s.norm[lane] * root * s.powers[lane] / s.rate[lane]
    for lane in range(tile.width):
        norm, step = s.norm[lane], steps[lane]
        low = norm if s.powers[lane] > 1 else s.low[lane]
        high = s.high[lane] if s.powers[lane] > 1 else norm
        error = min(high - low - 1e-15 * max(high, 1.), fabs(step) - 1e-8 / q * norm - 1e-15)
        if not min(norm + step - low, high - (norm + step)) > 0:
            step = (low + high) / 2 - norm if error > 0 else 0.
        if max(error, s.doubt[lane] - s.enough[lane]) <= 0:
            low = INFINITY
        error = s.doubt[lane] - (0.5 * fabs(s.powers[lane] - 1) + s.enough[lane])
        error = max(error, s.low[lane] - s.high[lane])
        s.norm[lane] = norm + step if error <= 0 else norm
        s.low[lane] = low if error <= 0 else s.low[lane]
        s.high[lane] = high if error <= 0 else s.high[lane]
    for lane in range(tile.width):
        log_norm = log_of(s.norm[lane])
        s.change[lane], s.log_norm[lane] = log_norm - s.log_norm[lane], log_norm
        unfinished += s.low[lane] < INFINITY
    return unfinished > 0


cdef inline void follow_norms(
    const Systems* s, const Tile* tile, Row* rows, double q
) noexcept nogil:
    """Move u along its tangent, but not to where one term of its equation exceeds a_i."""
    cdef double log_a, root = 1 / (q - 1)
    cdef Py_ssize_t row, lane
    for row in range(tile.rows):
        for lane in range(tile.width):
            log_a = rows[row].log_a[lane]
            rows[row].log_u[lane] = min(
                rows[row].log_u[lane] - s.change[lane] * rows[row].slope[lane],
                min(log_a - s.log_norm[lane], (log_a - s.log_rho[lane]) * root),
            )


cdef inline void newton_pass(Systems* s, const Tile* tile, Row* rows, double q) noexcept nogil:
    """One step in every log u_i at this N. `first` and `second` are the two terms over a_i."""
    cdef double[WIDTH] factors
    cdef double a, log_a, log_u, first, second, inverse, fall, power
    cdef Py_ssize_t row, lane
    for lane in range(tile.width):
        factors[lane] = 1 / (s.norm[lane] * s.rho[lane])
    for lane in range(WIDTH):
        s.powers[lane] = s.rate[lane] = s.doubt[lane] = 0
    for row in range(tile.rows):
        for lane in range(tile.width):
            a = tile.entries[row * WIDTH + lane]
            log_a, log_u = rows[row].log_a[lane], rows[row].log_u[lane]
            first = exp_of_minus(log_a - s.log_norm[lane] - log_u)
            second = exp_of_minus(log_a - s.log_rho[lane] - (q - 1) * log_u)
            inverse = 1 / (first + (q - 1) * second)
            fall = (first + second - 1) * inverse
            power = first * second * a * a * factors[lane]
            rows[row].log_u[lane], rows[row].slope[lane] = log_u - fall, first * inverse
            s.powers[lane] += power * (1 - q * fall)
            s.rate[lane] += power * first * inverse
            s.doubt[lane] += (power + first * a) * (2 * q * fall) * (2 * q * fall)
    pool(tile, s.powers)
    pool(tile, s.rate)
    pool(tile, s.doubt)
