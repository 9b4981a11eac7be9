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


cdef inline double share_kept(double squares, double cut) noexcept nogil:
    return max(1 - cut / max(sqrt(squares), 1e-300), 0.)


cdef inline void rise_by_stages(const Forest* forest, double tau, double* nodes) noexcept nogil:
    """`rise` for one vector. The lanes take a stage: nodes in a row with no parent among them."""
    cdef double[64] left
    cdef Py_ssize_t first = 0, stop, node
    cdef double kept
    while first < forest.nodes:
        node, stop = first, min(first + 64, forest.nodes)
        while node < stop:
            node, stop = node + 1, min(stop, <Py_ssize_t> forest.parents[node])
        for node in range(first, stop):
            kept = share_kept(nodes[node], tau * forest.weights[node])
            left[node - first], nodes[node] = kept * kept * nodes[node], kept
        for node in range(first, stop):
            if forest.parents[node] < forest.nodes:  # or else each sum would wait for the last
                nodes[forest.parents[node]] += left[node - first]
        first = stop


cdef inline void rise(
    const Forest* forest, Py_ssize_t lanes, double tau, double* nodes
) noexcept nogil:
    """Turn the nodes' own squares into the shares that they keep, children first."""
    cdef Py_ssize_t node, lane
    cdef double* own
    cdef double* above
    cdef double kept, cut
    for node in range(forest.nodes):
        own, above = nodes + node * lanes, nodes + forest.parents[node] * lanes
        cut = tau * forest.weights[node]
        for lane in range(lanes):
            kept = share_kept(own[lane], cut)
            above[lane] += kept * kept * own[lane]
            own[lane] = kept


cdef inline void shrink(
    const Forest* forest, double* x, Py_ssize_t lanes, double tau, double* nodes
) noexcept nogil:
    cdef Py_ssize_t node, run, i, lane, size = forest.starts[forest.runs]
    cdef double* own
    cdef double* above
    cdef double kept
    own_squares(forest, x, lanes, nodes)
    if lanes == 1:
        rise_by_stages(forest, tau, nodes)
    else:
        rise(forest, lanes, tau, nodes)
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
    own_squares(forest, x, lanes, squares)
    for node in range(forest.nodes):
        if forest.parents[node] < forest.nodes:
            for lane in range(lanes):
                squares[forest.parents[node] * lanes + lane] += squares[node * lanes + lane]
    for node in range(forest.nodes):
        for lane in range(node * lanes, (node + 1) * lanes):
            squares[lane] = forest.weights[node] * sqrt(squares[lane])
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
    elif count == BATCH // 2:
        shrink(forest, x, BATCH // 2, tau, scratch)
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
