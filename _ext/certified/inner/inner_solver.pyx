"""What every inner solver provides."""

from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.workspace cimport Workspace


cdef class InnerSolver(Workspace):
    """Minimises the objective on the live features, with the loss expanded to a quadratic.

    The gradient of that quadratic is exact. Its Hessian H may be rough or out of date: this costs
    steps but no accuracy, since `Newton` evaluates and certifies each step on the true problem.
    """

    def __init__(self, Iterate state not None):
        self.state = state

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        """Move z, which is the iterate or a better guess, towards the minimiser; leave exact zeros.

        A solver that does not suit this working set returns False, and the next one is asked.
        """
        raise NotImplementedError
