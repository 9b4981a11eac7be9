"""Sums of powers, and the proximal point of the Lq norm for 1 < q < ∞.

With a = |v|, N = ‖x‖_q and u = |x|/N, that point solves

    N·u_i + rho·u_i^(q-1) = a_i,    Σ u_i^q = 1.

Newton's method runs on all these equations at once, in log u_i. The first kind is convex in
(log N, log u_i), so each step leaves u_i above its root, from where the method is safe. N moves,
within a bracket, only when the u_i are good enough to tell on which side of the root it lies.
"""

from libc.math cimport expm1, fabs, log, pow, sqrt

from slep._ext.simd.elementary cimport exp_of_minus, log_of
from slep._ext.simd.vectors cimport largest_magnitude, total

cdef Py_ssize_t MOST_PASSES = 1000


cdef struct System:
    # In units of the largest entry of v.
    const double* v
    Py_ssize_t n
    double unit, q, rho, log_rho, norm, log_norm
    double* log_a
    double* log_u
    double* slopes  # -d log u_i / d log N


cdef struct Sums:
    double powers  # Σ u_i^q after the step in u
    double rate  # -d powers / d log N, over q
    double doubt  # a bound on the error left in powers and in x


cdef double power_sum(const double* v, Py_ssize_t n, double unit, double q) noexcept nogil:
    """Σ min(|v_i|/unit, 1)^q."""
    cdef double[128] terms
    cdef double a, result = 0
    cdef Py_ssize_t i, count, start
    for start in range(0, n, 128):
        count = min(n - start, 128)
        # The commonest q, and its dual exponent, need no logarithm.
        if q == 3 or q == 1.5:
            for i in range(count):
                a = min(fabs(v[start + i]) / unit, 1.)
                terms[i] = a * a * a if q == 3 else a * sqrt(a)
        else:
            for i in range(count):
                terms[i] = exp_of_minus(-q * log_of(min(fabs(v[start + i]) / unit, 1.)))
        result += total(terms, count)
    return result


cdef double power_prox(
    double* v, Py_ssize_t n, double rho, double q, double dual, double* scratch
) noexcept nogil:
    """Replace v, whose dual norm `dual` exceeds rho, by x. Returns rho·N^(1-q)."""
    cdef double unit = largest_magnitude(v, n), high = pow(power_sum(v, n, unit, q), 1 / q)
    # This N is exact for q = 2, for equal entries, and for a rho that moves no digit of v.
    cdef double norm = (1 - rho / dual) * high
    cdef System system = System(
        v, n, unit, q, rho / unit, log(rho / unit), norm, log(norm),
        scratch, scratch + n, scratch + 2 * n,
    )
    cdef Py_ssize_t i
    if rho > 1e-18 * unit:
        for i in range(n):
            system.log_a[i] = log_of(fabs(v[i]) / unit)
            system.log_u[i] = 1e300
            system.slopes[i] = 0
        solve(&system, 0, high)
        for i in range(n):
            v[i] *= exp_of_minus(max(system.log_a[i] - system.log_u[i] - system.log_norm, 0.))
    return rho * pow(system.norm * unit, 1 - q)


cdef void solve(System* system, double low, double high) noexcept nogil:
    cdef double q = system.q, enough = 1e-16 * system.n, step
    cdef bint last
    cdef Sums sums
    cdef Py_ssize_t _
    move_norm(system, system.norm)
    for _ in range(MOST_PASSES):
        sums = newton_pass(system)
        if sums.doubt > 0.5 * fabs(sums.powers - 1) + enough:
            continue
        if sums.powers > 1:
            low = system.norm
        else:
            high = system.norm
        # 1/‖u‖_q is nearly linear in N.
        step = system.norm * expm1(log(sums.powers) / q) * sums.powers / sums.rate
        last = fabs(step) <= 1e-8 * system.norm / q + 1e-15
        if low < system.norm + step < high:
            move_norm(system, system.norm + step)
        elif not last:
            last = high - low <= 1e-15 * max(high, 1.)
            move_norm(system, (low + high) / 2)
        if last and sums.doubt <= enough:
            return


cdef inline void move_norm(System* system, double norm) noexcept nogil:
    """Move u along its tangent, but not to where one term of its equation exceeds a_i."""
    cdef double log_norm = log(norm), change = log_norm - system.log_norm
    cdef double log_rho = system.log_rho, root = 1 / (system.q - 1)
    cdef double* log_u = system.log_u
    cdef const double* log_a = system.log_a
    cdef const double* slopes = system.slopes
    cdef Py_ssize_t i
    for i in range(system.n):
        log_u[i] = min(
            log_u[i] - change * slopes[i], min(log_a[i] - log_norm, (log_a[i] - log_rho) * root)
        )
    system.norm, system.log_norm = norm, log_norm


cdef inline Sums newton_pass(System* system) noexcept nogil:
    """One step in every log u_i at this N. `first` and `second` are the two terms over a_i."""
    cdef double[128] powers, rates, doubts
    cdef System s = system[0]
    cdef double factor = 1 / (s.norm * s.rho)
    cdef double a, first, second, inverse, fall, power
    cdef Sums sums = Sums(0, 0, 0)
    cdef Py_ssize_t i, j, start, count
    for start in range(0, s.n, 128):
        count = min(s.n - start, 128)
        for i in range(count):
            j = start + i
            a = fabs(s.v[j]) / s.unit
            first = exp_of_minus(s.log_a[j] - s.log_norm - s.log_u[j])
            second = exp_of_minus(s.log_a[j] - s.log_rho - (s.q - 1) * s.log_u[j])
            inverse = 1 / (first + (s.q - 1) * second)
            fall = (first + second - 1) * inverse
            power = first * second * a * a * factor
            s.log_u[j] -= fall
            s.slopes[j] = first * inverse
            powers[i] = power * (1 - s.q * fall)
            rates[i] = power * first * inverse
            doubts[i] = (power + first * a) * (2 * s.q * fall) * (2 * s.q * fall)
        for i in range(count):
            sums.powers += powers[i]
            sums.rate += rates[i]
            sums.doubt += doubts[i]
    return sums
