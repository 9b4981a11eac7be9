# Ctrl-C for loops that run without the GIL.

from cpython.exc cimport PyErr_CheckSignals

from slep._ext.core.clock cimport monotonic


cdef inline int poll_interrupt(double* due) except -1 nogil:
    """Raise KeyboardInterrupt if one is pending. `due` is the loop's own clock; start it at 0.

    Taking the GIL can mean waiting for other threads, so it happens ten times per second at most.
    """
    cdef double now = monotonic()
    if now >= due[0]:
        if due[0] != 0:
            with gil:
                PyErr_CheckSignals()
                from slep._ext import on_poll
                on_poll.get()()
        due[0] = now + 0.1
    return 0
