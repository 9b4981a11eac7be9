# What the losses with a link share. They flatten where a chance or a mean nears 0.

from libc.math cimport fabs

cdef extern from *:
    # No sample's curvature is let fall below this share of the loss. Newton's steps then stop
    # adding to the margin of a separated sample once its own loss is lost in the others' rounding.
    const double LEAST_CURVATURE "1e-12"
    # That floor falls off beyond this margin, or it would hold back the steps needed there.
    const double FAR "1000.0"
    # A projection takes the chances of separated samples to 0, give or take this share of the loss.
    const double OVERSHOOT "1e-9"


cdef inline double falloff(double margin) noexcept nogil:
    """The share of the least curvature that holds at this margin."""
    return (FAR / min(margin, 1e50)) ** 2 if margin > FAR else 1


cdef inline double lossless_margin(double margin) noexcept nogil:
    """One at which no loss is left. Raising a chance to 0 costs the gap its size times this."""
    return 2 * fabs(margin) + 40
