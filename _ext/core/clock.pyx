"""A clock for loops that run without the GIL.

Python's own is outside the limited API. On Windows before Python 3.13 it also ticks only every
15.6 ms, and a thread that meant to spin for 20 µs would spin until the next tick.
"""

cdef extern from "clock.h":
    double slep_seconds() noexcept nogil


cpdef double monotonic() noexcept nogil:
    """Seconds from some fixed moment."""
    return slep_seconds()
