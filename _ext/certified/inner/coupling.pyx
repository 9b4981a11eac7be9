"""Block descent under a loss whose Hessian H is not diagonal.

The blocks are visited under a diagonal D that lies above H, so each visit descends. Between sweeps,
the step u of the prediction is replaced by D⁻¹·H·u. The visits then read the slope of the true
expansion, and so they converge to its minimiser.
"""

cimport cython
from libc.string cimport memcpy

from slep._ext.certified.inner.rough_columns cimport RoughColumns
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.coupling cimport add_moves, round_products


@cython.final
cdef class Coupling(Workspace):
    """A `change` has `length` entries, laid out as the columns are, and then as many for u itself.

    The visits add to the first part. `earlier` is that part as it was left to them.
    """

    def __init__(self, Loss loss not None, RoughColumns columns not None):
        self.loss, self.starts, self.length = loss, columns.starts, columns.length
        self.hessian = self.doubles(loss.hessian_size)
        self.inverses, self.product = self.doubles(loss.length), self.doubles(loss.length)
        self.earlier = <float*> self.zeros(self.length // 2)

    cdef void freeze(self, const float* weights, double scale) noexcept nogil:
        """Keep the loss's present Hessian. D is scale·weights."""
        cdef Py_ssize_t task, i, shift
        memcpy(self.hessian, self.loss.hessian, self.loss.hessian_size * sizeof(double))
        for task in range(self.loss.k):
            shift = self.starts[task] - self.loss.starts[task]
            for i in range(self.loss.starts[task], self.loss.starts[task + 1]):
                self.inverses[i] = 1 / (scale * weights[shift + i]) if weights[shift + i] else 0

    cdef void apply(self, float* change) noexcept nogil:
        cdef Py_ssize_t task, place, start
        cdef const Py_ssize_t* starts = self.loss.starts
        for task in range(self.loss.k):
            place, start = self.starts[task], starts[task]
            add_moves(
                change + self.length + place, change + place, self.earlier + place,
                self.product + start, starts[task + 1] - start,
            )
        self.loss.weigh_by(self.hessian, self.product)
        for task in range(self.loss.k):
            place, start = self.starts[task], starts[task]
            round_products(
                change + place, self.earlier + place, self.product + start, self.inverses + start,
                starts[task + 1] - start,
            )

    cdef void adopt(self, const float* change) noexcept nogil:
        """Go on from one whose two parts agree already."""
        memcpy(self.earlier, change, self.length * sizeof(float))
