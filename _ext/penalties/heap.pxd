from slep._ext.penalties.penalty cimport Penalty


cdef struct Edge:
    Py_ssize_t node, parent


cdef struct Block:
    # The nodes pooled into this one, and the pairing heap of the blocks that hang below them.
    double size
    Py_ssize_t below
    # This block's own links in the heap that holds it.
    Py_ssize_t child, sibling


cdef class Heap(Penalty):
    cdef double floor
    cdef bint is_chain  # node j hangs from node j - 1
    cdef bint is_star  # every other node hangs from node 0
    cdef Edge* edges  # one per node, children first
    cdef Edge* live_edges  # the same for the live nodes, by their positions
    cdef Edge* restricted
    cdef Block* blocks
