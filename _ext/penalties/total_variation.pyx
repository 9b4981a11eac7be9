"""The proximal point of the total variation, exactly and in linear time.

The running sum of x is the shortest path that stays within `weight` of the running sum of v: the
taut string. Each straight piece of it is a run of equal entries of x.
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport NAN, copysign, fabs
from libc.string cimport memmove

from slep._ext.tuning cimport HULL_READINGS_PER_ENTRY


cdef struct String:
    double* x
    Py_ssize_t done  # the entries of x written so far
    double level  # the last of them
    double dual  # Σ (x_i - v_i) over them: weight before a step up, -weight before a step down


cdef struct Hull:
    # The least concave majorant of the tube's floor from the string's end on, as a queue of
    # pieces. The ceiling is the floor of -v.
    double sign
    double dual  # where the string bends round it
    double* lengths
    double* rises
    Py_ssize_t first, stop


cdef void denoise(
    double* x, const double* v, Py_ssize_t n, double weight, double* scratch
) noexcept nogil:
    """x = argmin ½‖x - v‖² + weight·Σ|x_{j+1} - x_j|. x may be v; scratch has 4n entries."""
    cdef String string = String(x, 0, NAN, 0)
    cdef Py_ssize_t readings = 0
    if weight == 0:
        memmove(x, v, n * sizeof(double))
        return
    while string.done < n and readings <= HULL_READINGS_PER_ENTRY * string.done + 2 * n:
        if string.done + 1 == n or not add_lone_entry(&string, v + string.done, weight):
            readings += scan_piece(&string, v + string.done, n - string.done, weight)
    if string.done < n:
        follow_hulls(&string, v + string.done, n - string.done, weight, scratch)


cdef inline void extend(
    String* string, Py_ssize_t length, double level, double dual
) noexcept nogil:
    """Add a piece, at whose end the dual is `dual`."""
    cdef double* x = string.x + string.done
    cdef double step = (level - string.level) * copysign(1, string.dual)
    cdef Py_ssize_t i
    # Where the string only grazes the tube, rounding must not split a run.
    if step * length <= 4 * DBL_EPSILON * (fabs(level) * length + fabs(string.dual)):
        level = string.level
    for i in range(length):
        x[i] = level
    string.done += length
    string.level, string.dual = level, dual


cdef inline bint add_lone_entry(String* string, const double* v, double weight) noexcept nogil:
    """Add v_0 as a piece of its own if the step to v_1 is too large to close.

    That is the rule under a small weight, and here takes no branch on the step's direction.
    """
    cdef double dual = copysign(weight, v[1] - v[0]), level = v[0] + (dual - string.dual)
    if not (v[1] - level) * copysign(1, dual) > 2 * weight:
        return False
    extend(string, 1, level, dual)
    return True


cdef inline Py_ssize_t scan_piece(
    String* string, const double* v, Py_ssize_t n, double weight
) noexcept nogil:
    """Add the next piece, and return the number of entries read (Condat 2013).

    The slopes that clear the floor and the ceiling so far lie in [low, high]. When none is left,
    the string bends where the bound was set. Slopes are measured from v_0, which keeps ties exact.
    """
    cdef double floor = -weight - string.dual, ceiling = weight - string.dual
    cdef double low = floor, high = ceiling, rise = 0, inverse, least, most
    cdef Py_ssize_t read, low_length = 1, high_length = 1
    cdef bint falls
    for read in range(2, n):
        rise += v[read - 1] - v[0]
        inverse = 1.0 / read
        least, most = (rise + floor) * inverse, (rise + ceiling) * inverse
        if max(least, low) > min(most, high):
            break
        low_length = read if least >= low else low_length
        high_length = read if most <= high else high_length
        low, high = max(least, low), min(most, high)
    else:
        # The tube closes at the last entry.
        read = n
        most = least = (rise + (v[n - 1] - v[0]) - string.dual) / n
        if not (most < low or least > high):
            extend(string, n, v[0] + most, 0)
            return n
    falls = most < low
    extend(
        string, low_length if falls else high_length, v[0] + (low if falls else high),
        -weight if falls else weight,
    )
    return read


cdef void follow_hulls(
    String* string, const double* v, Py_ssize_t n, double weight, double* scratch
) noexcept nogil:
    """Add all remaining pieces, reading each entry once (Davies and Kovac 2001)."""
    cdef Hull floor = Hull(1, -weight, scratch, scratch + n, 0, 0)
    cdef Hull ceiling = Hull(-1, weight, scratch + 2 * n, scratch + 3 * n, 0, 0)
    cdef double entry, opening
    cdef Py_ssize_t i
    for i in range(n):
        entry = v[i] - string.dual if i == 0 else v[i]
        opening = weight * ((i == 0) - (i == n - 1))
        advance(string, &floor, &ceiling, entry - opening)
        advance(string, &ceiling, &floor, -entry - opening)
    for i in range(floor.first, floor.stop):
        extend(string, <Py_ssize_t> floor.lengths[i], floor.rises[i] / floor.lengths[i], -weight)


cdef inline void advance(String* string, Hull* hull, Hull* other, double rise) noexcept nogil:
    """Lengthen a hull by one entry. The pieces of the other hull that it crosses are final."""
    cdef double length = 1, passed, slope
    while (
        hull.stop > hull.first
        and hull.rises[hull.stop - 1] * length <= rise * hull.lengths[hull.stop - 1]
    ):
        hull.stop -= 1
        length += hull.lengths[hull.stop]
        rise += hull.rises[hull.stop]
    while hull.stop == hull.first and other.stop > other.first:
        passed = other.lengths[other.first]
        if not (passed < length and rise * passed + other.rises[other.first] * length > 0):
            break
        slope = other.sign * other.rises[other.first] / passed
        extend(string, <Py_ssize_t> passed, slope, other.dual)
        length -= passed
        rise += other.rises[other.first]
        other.first += 1
    hull.lengths[hull.stop] = length
    hull.rises[hull.stop] = rise
    hull.stop += 1
