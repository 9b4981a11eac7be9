"""Σ w·‖x_node‖ over nested groups, and its proximal point, in time linear in their number.

The proximal point shrinks each node once, children first (Jenatton et al., 2011). Here squared
norms are carried up the forest and shrinking factors down it, so x is read twice whatever the
depth. x is `count` vectors, one after the other. Several go through together, one to a lane, and
scratch has nodes + 1 entries for each of up to BATCH lanes.
"""

from libc.math cimport sqrt
from libc.string cimport memset

from slep._ext.simd.vectors cimport dot, total


cdef inline void own_squares(
    const Forest* forest, const double* x, Py_ssize_t lanes, double* squares
) noexcept nogil:
    """For each node, the sum of squares over its coordinates that are in no child."""
    cdef Py_ssize_t run, i, lane, first, stop, size = forest.starts[forest.runs]
    cdef double* target
    cdef double part
    memset(squares, 0, (forest.nodes + 1) * lanes * sizeof(double))
    for run in range(forest.runs):
        first, stop = forest.starts[run], forest.starts[run + 1]
        target = squares + forest.owners[run] * lanes
        if lanes > 1:
            for i in range(first, stop):
                for lane in range(lanes):
                    target[lane] += x[lane * size + i] * x[lane * size + i]
        elif stop - first >= 32:
            target[0] += dot(x + first, x + first, stop - first)
        else:
            part = 0
            for i in range(first, stop):
                part += x[i] * x[i]
            target[0] += part


cdef inline void shrink(
    const Forest* forest, double* x, Py_ssize_t lanes, double tau, double* nodes
) noexcept nogil:
    cdef Py_ssize_t node, run, i, lane, size = forest.starts[forest.runs]
    cdef double* own
    cdef double* above
    cdef double kept, cut
    own_squares(forest, x, lanes, nodes)
    for node in range(forest.nodes):
        own, above = nodes + node * lanes, nodes + forest.parents[node] * lanes
        cut = tau * forest.weights[node]
        for lane in range(lanes):
            kept = max(1 - cut / max(sqrt(own[lane]), 1e-300), 0.)
            above[lane] += kept * kept * own[lane]
            own[lane] = kept
    for lane in range(lanes):
        nodes[forest.nodes * lanes + lane] = 1
    for node in range(forest.nodes - 1, -1, -1):
        own, above = nodes + node * lanes, nodes + forest.parents[node] * lanes
        for lane in range(lanes):
            own[lane] *= above[lane]
    for run in range(forest.runs):
        own = nodes + forest.owners[run] * lanes
        kept = own[0]
        for i in range(forest.starts[run], forest.starts[run + 1]):
            for lane in range(lanes):
                # Adding 0 turns -0 into 0.
                x[lane * size + i] = x[lane * size + i] * (kept if lanes == 1 else own[lane]) + 0.


cdef inline double weighted_norms(
    const Forest* forest, const double* x, Py_ssize_t lanes, double* squares
) noexcept nogil:
    cdef Py_ssize_t node, lane
    cdef double* own
    cdef double* above
    own_squares(forest, x, lanes, squares)
    for node in range(forest.nodes):
        own, above = squares + node * lanes, squares + forest.parents[node] * lanes
        for lane in range(lanes):
            above[lane] += own[lane]
            own[lane] = forest.weights[node] * sqrt(own[lane])
    return total(squares, forest.nodes * lanes)


cdef void forest_prox(
    const Forest* forest, double* x, Py_ssize_t count, double tau, double* scratch
) noexcept nogil:
    # With a constant number of lanes, the compiler makes a version for each.
    while count >= BATCH:
        shrink(forest, x, BATCH, tau, scratch)
        x, count = x + BATCH * forest.starts[forest.runs], count - BATCH
    if count == 1:
        shrink(forest, x, 1, tau, scratch)
    elif count:
        shrink(forest, x, count, tau, scratch)


cdef double forest_value(
    const Forest* forest, const double* x, Py_ssize_t count, double* scratch
) noexcept nogil:
    cdef double result = 0
    while count >= BATCH:
        result += weighted_norms(forest, x, BATCH, scratch)
        x, count = x + BATCH * forest.starts[forest.runs], count - BATCH
    if count == 1:
        return result + weighted_norms(forest, x, 1, scratch)
    return result + weighted_norms(forest, x, count, scratch)
